// Uses every function of the library, well and badly. Run it in a scratch folder, under valgrind:
//   test SCENE.day DIVERGED.dayrec
// It is also compiled as C++.

#include <daystep.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int checks, failures;

static void expect(bool holds, const char *what, int line) {
    checks++;
    if (!holds) {
        failures++;
        fprintf(stderr, "test.c:%d: %s\n  the last error: %s\n", line, what, daystep_error());
    }
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT(call == DAYSTEP_STATUS_OK)
#define FAILS(call, status, words) EXPECT(call == DAYSTEP_STATUS_##status && strstr(daystep_error(), words))

/// Whether text that the library gave holds `part`. It frees the text.
static bool holds(char *text, const char *part) {
    bool is_found = text && strstr(text, part);
    daystep_free(text);
    return is_found;
}

static DaystepNow now_of(const DaystepWorld *world) {
    DaystepNow now;
    OK(daystep_now(world, &now));
    return now;
}

static bool has_hash(const DaystepWorld *world, DaystepNow other) {
    DaystepNow now = now_of(world);
    return memcmp(now.hash, other.hash, sizeof now.hash) == 0;
}

static void play(DaystepWorld *world, int ticks) {
    while (ticks--) OK(daystep_tick(world));
}

static DaystepWorld *scene(const char *path) {
    static char script[4096];
    FILE *file = fopen(path, "rb");
    if (!file || fread(script, 1, sizeof script - 1, file) == 0) abort();
    fclose(file);
    DaystepWorld *world;
    OK(daystep_world_new(script, &world));
    play(world, 30);
    return world;
}

static void reads_give_the_scene(DaystepWorld *world) {
    DaystepNow now = now_of(world);
    EXPECT(now.tick == 30 && now.time_ms == 3000 && now.frame_ms == 100);
    EXPECT(now.time_of_day == 22 && now.clock == 9.5 && now.weather == 5 && now.is_night);

    DaystepLight light;
    OK(daystep_light(world, false, &light));
    EXPECT(light.color[1] == 0.25 && light.intensity == 0.75 && light.ambient_intensity == 0.0625);
    OK(daystep_light(world, true, &light));
    EXPECT(light.color[1] == 1 && light.direction[2] == 1);

    size_t count;
    DaystepPlayer *p;
    OK(daystep_players(world, &p, &count));
    EXPECT(count == 4 && p[0].id == 1 && p[0].x == 1.5 && p[0].y == -2.25 && p[0].z == 3);
    EXPECT(p[0].world == 7 && p[0].interior == 8 && p[0].health == 85 && !p[0].is_seated);
    EXPECT(p[1].is_seated && p[1].vehicle == 21 && !p[2].is_spawned && p[3].is_dead);
    daystep_free(p);

    DaystepThing *t;
    OK(daystep_vehicles(world, &t, &count));
    EXPECT(count == 2 && t[0].id == 21 && t[0].z == 30 && t[0].radius == 200 && t[0].interior == 8);
    daystep_free(t);
    OK(daystep_pickups(world, &t, &count));
    EXPECT(count == 1 && t[0].id == 31 && t[0].x == -4 && t[0].radius == 100 && t[0].world == 7);
    daystep_free(t);

    DaystepUnit *u;
    OK(daystep_units(world, &u, &count));
    EXPECT(count == 4 && u[0].id == 11 && u[0].x == 100.5 && u[0].hp == 300 && u[0].max_hp == 420);
    EXPECT(u[0].has_target && u[0].target == 12 && u[0].sight == 700 && u[2].is_melded && u[3].is_asleep);
    daystep_free(u);

    uint32_t *ids;
    const uint32_t shown[] = {2, 21, 31};
    for (uint32_t kind = DAYSTEP_PLAYER; kind <= DAYSTEP_PICKUP; kind++) {
        OK(daystep_shown(world, kind, 1, &ids, &count));
        EXPECT(count == 1 && ids[0] == shown[kind]);
        daystep_free(ids);
    }
    OK(daystep_seen(world, 1, &ids, &count));
    EXPECT(count == 1 && ids[0] == 12);
    daystep_free(ids);

    char *text;
    DaystepShownChange *c;
    OK(daystep_shown_changes(world, &c, &count));
    EXPECT(count == 2 && c[1].viewer == 2 && c[1].subject == 31 && c[1].kind == DAYSTEP_PICKUP && c[1].is_shown);
    daystep_free(c);
    OK(daystep_events(world, true, &text));
    EXPECT(holds(text, "{\"tick\":30,\"event\":\"pickup_stream_in\""));
    OK(daystep_events(world, false, &text));
    EXPECT(!holds(text, "stream"));
    OK(daystep_view(world, "players.1.nametag", &text));
    EXPECT(holds(text, "\"Zoë 🌙\""));
    OK(daystep_why(world, "shown 1 2", &text));
    EXPECT(holds(text, "{\"holds\":true,"));
}

static void an_array_of_moves_is_the_same_as_their_commands(DaystepWorld *world) {
    DaystepWorld *twin;
    const DaystepMove player = {1, 0.1, 900, -3}, vehicle = {21, 5, 6, 7.0005};
    const DaystepMove broken[] = {{1, 1, 1, 1}, {1, 0, NAN, 0}};
    OK(daystep_world_copy(world, &twin));
    OK(daystep_move(world, DAYSTEP_PLAYER, &player, 1));
    OK(daystep_move(world, DAYSTEP_VEHICLE, &vehicle, 1));
    OK(daystep_move(world, DAYSTEP_PLAYER, NULL, 0));
    FAILS(daystep_move(world, DAYSTEP_PLAYER, broken, 2), INVALID, "moves[1] is not finite");
    OK(daystep_command(twin, "{\"cmd\": \"move\", \"player\": 1,\n \"x\": 0.1, \"y\": 900, \"z\": -3}"));
    OK(daystep_command(twin, "move_vehicle vehicle=21 x=5 y=6 z=7.0005\r\n"));
    play(world, 1);
    play(twin, 1);
    EXPECT(has_hash(world, now_of(twin)));
    daystep_world_free(twin);

    size_t count;
    DaystepShownChange *changes;
    OK(daystep_shown_changes(world, &changes, &count));
    EXPECT(count == 4 && !changes[0].is_shown && !changes[3].is_shown);
    daystep_free(changes);
}

static void a_save_loads_whole_or_is_refused(DaystepWorld *world) {
    DaystepWorld *loaded;
    uint8_t *bytes, *mine;
    size_t count, mine_count;
    OK(daystep_save(world, (const uint8_t *)"a\0b", 3, &bytes, &count));
    OK(daystep_load(bytes, count, &loaded));
    EXPECT(has_hash(loaded, now_of(world)));
    OK(daystep_attachment(loaded, &mine, &mine_count));
    daystep_world_free(loaded);
    EXPECT(mine_count == 3 && memcmp(mine, "a\0b", 3) == 0);
    daystep_free(mine);

    FAILS(daystep_replay(bytes, count, &loaded), FILE, "not a recording, but a save");
    FAILS(daystep_load(bytes, count / 2, &loaded), FILE, "cut short");
    bytes[count / 2] ^= 1;
    FAILS(daystep_load(bytes, count, &loaded), FILE, "damaged at byte");
    EXPECT(loaded == NULL);
    daystep_free(bytes);

    OK(daystep_save_file(world, NULL, 0, "säve.daysave"));
    OK(daystep_load_file("säve.daysave", &loaded));
    EXPECT(has_hash(loaded, now_of(world)));
    daystep_world_free(loaded);
    FAILS(daystep_load_file("absent.daysave", &loaded), FILE, "absent.daysave: cannot be read: ");
    FAILS(daystep_save_file(world, NULL, 0, "absent/a.daysave"), FILE, "absent/a.daysave: cannot be written: ");
}

static void a_recording_in_memory_seeks_and_explains(DaystepWorld *world) {
    uint8_t *first, *rest;
    size_t first_count, rest_count;
    DaystepNow start = now_of(world);
    FAILS(daystep_note(world, "early"), UNSUITED, "not recording");
    OK(daystep_record(world, NULL));
    FAILS(daystep_record(world, NULL), UNSUITED, "already recording");
    OK(daystep_command(world, "set_time_of_day hours=12"));
    play(world, 5);
    DaystepNow middle = now_of(world);
    OK(daystep_note(world, "noon"));
    OK(daystep_flush_recording(world, &first, &first_count));
    play(world, 5);
    FAILS(daystep_finish_recording(world, NULL, NULL), NULL, "`out` is NULL");
    OK(daystep_finish_recording(world, &rest, &rest_count));
    FAILS(daystep_finish_recording(world, NULL, NULL), UNSUITED, "not recording");

    DaystepWorld *replay, *copy;
    DaystepSpan span;
    OK(daystep_replay(first, first_count, &replay));
    OK(daystep_span(replay, &span));
    EXPECT(span.first_tick == start.tick && span.last_tick == middle.tick && span.is_cut);
    daystep_world_free(replay);

    uint8_t *whole = (uint8_t *)malloc(first_count + rest_count);
    memcpy(whole, first, first_count);
    memcpy(whole + first_count, rest, rest_count);
    OK(daystep_replay(whole, first_count + rest_count, &replay));
    free(whole);
    daystep_free(first);
    daystep_free(rest);
    OK(daystep_verify(replay));
    OK(daystep_span(replay, &span));
    EXPECT(!span.is_cut && has_hash(replay, start));

    char *text;
    play(replay, 1);
    OK(daystep_events(replay, true, &text));
    EXPECT(holds(text, "\"event\":\"dawn\""));
    OK(daystep_seek(replay, span.last_tick));
    OK(daystep_why(replay, "night", &text));
    EXPECT(holds(text, "\"cmd\":\"set_time_of_day\"") && has_hash(replay, now_of(world)));
    FAILS(daystep_tick(replay), INVALID, "it ends at tick");
    FAILS(daystep_seek(replay, UINT64_MAX), INVALID, "it ends at tick");
    FAILS(daystep_seek(replay, 0), INVALID, "it starts at tick");
    FAILS(daystep_command(replay, "day"), UNSUITED, "make a copy");
    FAILS(daystep_record(replay, NULL), UNSUITED, "make a copy");
    FAILS(daystep_seek(world, 1), UNSUITED, "only a replay");
    FAILS(daystep_verify(world), UNSUITED, "only a replay");

    OK(daystep_seek(replay, middle.tick));
    OK(daystep_world_copy(replay, &copy));
    daystep_world_free(replay);
    play(copy, 5);
    EXPECT(has_hash(copy, now_of(world)));
    daystep_world_free(copy);
}

static void freeing_a_world_keeps_what_it_has_recorded(void) {
    DaystepWorld *world;
    DaystepSpan span;
    OK(daystep_world_new(NULL, &world));
    FAILS(daystep_record(world, "absent/a.dayrec"), FILE, "absent/a.dayrec: cannot be written");
    remove("cut.dayrec");
    OK(daystep_record(world, "cut.dayrec"));
    play(world, 3);
    OK(daystep_flush_recording(world, NULL, NULL));
    play(world, 4);
    daystep_world_free(world);
    OK(daystep_replay_file("cut.dayrec", &world));
    OK(daystep_span(world, &span));
    EXPECT(span.last_tick == 7 && span.is_cut);
    daystep_world_free(world);
}

static void a_recording_that_plays_otherwise_is_reported(const char *path) {
    DaystepWorld *replay;
    DaystepStatus status;
    OK(daystep_replay_file(path, &replay));
    FAILS(daystep_verify(replay), DIVERGED, "tick");
    do status = daystep_tick(replay);
    while (status == DAYSTEP_STATUS_OK);
    FAILS(status, DIVERGED, "tick");
    daystep_world_free(replay);
}

static void bad_text_and_numbers_change_nothing(DaystepWorld *world) {
    DaystepWorld *twin, *other = world;
    char *text, deep[20000] = "{\"cmd\":\"join\",\"player\":";
    uint32_t *ids;
    size_t count = 9;
    const DaystepMove move = {1, 0, 0, 0};
    memset(deep + strlen(deep), '[', 19000);
    OK(daystep_world_copy(world, &twin));
    FAILS(daystep_world_new("config day.strat=17", &other), INVALID, "script:1:");
    EXPECT(other == NULL);
    FAILS(daystep_world_new("config frame_ms=0", &other), INVALID, "frame_ms");
    FAILS(daystep_world_new("include \"a.day\"", &other), INVALID, "cannot name a file");
    FAILS(daystep_world_new("load \"a.daysave\"", &other), INVALID, "cannot name a file");
    FAILS(daystep_command(world, "jion player=1"), INVALID, "command:1:1: ");
    FAILS(daystep_command(world, "{\"cmd\":\"join\""), INVALID, "command:1:");
    FAILS(daystep_command(world, "join player=8\njoin player=9"), INVALID, "command:1:");
    FAILS(daystep_command(world, deep), INVALID, "limit");
    FAILS(daystep_command(world, "@99 join player=9"), INVALID, "takes no time");
    FAILS(daystep_command(world, "expect weather is 1"), INVALID, "expected a command");
    FAILS(daystep_command(world, ""), INVALID, "expected a command");
    FAILS(daystep_command(world, "chat player=1 text=\"caf\xe9\""), INVALID, "not UTF-8 at byte 23");
    FAILS(daystep_view(world, "wether", &text), INVALID, "weather");
    FAILS(daystep_why(world, "shown 1", &text), INVALID, "shown A B");
    EXPECT(text == NULL);
    FAILS(daystep_move(world, DAYSTEP_PICKUP, &move, 1), INVALID, "only a player or a vehicle");
    FAILS(daystep_move(world, DAYSTEP_PLAYER, &move, (size_t)-1), INVALID, "negative");
    FAILS(daystep_shown(world, 3, 1, &ids, &count), INVALID, "only a player");
    FAILS(daystep_seen(world, 257, &ids, &count), INVALID, "257");
    EXPECT(ids == NULL && count == 0);
    play(world, 1);
    play(twin, 1);
    EXPECT(has_hash(world, now_of(twin)));
    daystep_world_free(twin);
}

#define REFUSES(call, argument) FAILS(call, NULL, "`" #argument "` is NULL")
#define REFUSES_EACH_NULL(type, function, ...)                \
    {                                                         \
        type *items;                                          \
        REFUSES(function(NULL, __VA_ARGS__ &items, &count), world); \
        REFUSES(function(world, __VA_ARGS__ NULL, &count), out);    \
        REFUSES(function(world, __VA_ARGS__ &items, NULL), count);  \
    }

static void every_null_is_refused(DaystepWorld *world) {
    DaystepWorld *other;
    DaystepNow now;
    DaystepLight light;
    DaystepSpan span;
    char *text;
    uint8_t *bytes;
    size_t count;
    REFUSES(daystep_world_new(NULL, NULL), out);
    REFUSES(daystep_world_copy(NULL, &other), world);
    REFUSES(daystep_world_copy(world, NULL), out);
    REFUSES(daystep_command(NULL, "day"), world);
    REFUSES(daystep_command(world, NULL), command);
    REFUSES(daystep_move(NULL, DAYSTEP_PLAYER, NULL, 0), world);
    REFUSES(daystep_move(world, DAYSTEP_PLAYER, NULL, 1), moves);
    REFUSES(daystep_tick(NULL), world);
    REFUSES(daystep_events(NULL, true, &text), world);
    REFUSES(daystep_events(world, true, NULL), out);
    REFUSES(daystep_now(NULL, &now), world);
    REFUSES(daystep_now(world, NULL), out);
    REFUSES(daystep_light(NULL, true, &light), world);
    REFUSES(daystep_light(world, true, NULL), out);
    REFUSES(daystep_view(NULL, "", &text), world);
    REFUSES(daystep_view(world, NULL, &text), path);
    REFUSES(daystep_view(world, "", NULL), out);
    REFUSES(daystep_why(NULL, "night", &text), world);
    REFUSES(daystep_why(world, NULL, &text), question);
    REFUSES(daystep_why(world, "night", NULL), out);
    REFUSES_EACH_NULL(DaystepShownChange, daystep_shown_changes, )
    REFUSES_EACH_NULL(DaystepPlayer, daystep_players, )
    REFUSES_EACH_NULL(DaystepThing, daystep_vehicles, )
    REFUSES_EACH_NULL(DaystepThing, daystep_pickups, )
    REFUSES_EACH_NULL(DaystepUnit, daystep_units, )
    REFUSES_EACH_NULL(uint32_t, daystep_shown, DAYSTEP_PLAYER, 1, )
    REFUSES_EACH_NULL(uint32_t, daystep_seen, 1, )
    REFUSES_EACH_NULL(uint8_t, daystep_save, NULL, 0, )
    REFUSES_EACH_NULL(uint8_t, daystep_attachment, )
    REFUSES_EACH_NULL(uint8_t, daystep_flush_recording, )
    REFUSES_EACH_NULL(uint8_t, daystep_finish_recording, )
    REFUSES(daystep_save(world, NULL, 1, &bytes, &count), attachment);
    REFUSES(daystep_save_file(NULL, NULL, 0, "a"), world);
    REFUSES(daystep_save_file(world, NULL, 1, "a"), attachment);
    REFUSES(daystep_save_file(world, NULL, 0, NULL), path);
    REFUSES(daystep_load(NULL, 1, &other), bytes);
    REFUSES(daystep_load(NULL, 0, NULL), out);
    REFUSES(daystep_load_file(NULL, &other), path);
    REFUSES(daystep_load_file("a", NULL), out);
    REFUSES(daystep_record(NULL, NULL), world);
    REFUSES(daystep_note(NULL, "a"), world);
    REFUSES(daystep_note(world, NULL), text);
    REFUSES(daystep_replay(NULL, 1, &other), bytes);
    REFUSES(daystep_replay(NULL, 0, NULL), out);
    REFUSES(daystep_replay_file(NULL, &other), path);
    REFUSES(daystep_replay_file("a", NULL), out);
    REFUSES(daystep_span(NULL, &span), world);
    REFUSES(daystep_span(world, NULL), out);
    REFUSES(daystep_seek(NULL, 0), world);
    REFUSES(daystep_verify(NULL), world);
    daystep_world_free(NULL);
    daystep_free(NULL);
}

int main(int count, char **arguments) {
    if (count != 3) abort();
    EXPECT(strcmp(daystep_error(), "") == 0);
    DaystepWorld *world = scene(arguments[1]);
    reads_give_the_scene(world);
    an_array_of_moves_is_the_same_as_their_commands(world);
    a_save_loads_whole_or_is_refused(world);
    a_recording_in_memory_seeks_and_explains(world);
    freeing_a_world_keeps_what_it_has_recorded();
    a_recording_that_plays_otherwise_is_reported(arguments[2]);
    bad_text_and_numbers_change_nothing(world);
    every_null_is_refused(world);
    daystep_world_free(world);
    printf("%d checks, %d failed\n", checks, failures);
    return failures != 0;
}

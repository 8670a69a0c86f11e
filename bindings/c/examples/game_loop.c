// A game loop that ticks, records and saves. It writes two files into the current folder.

#include <daystep.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(DaystepStatus status) {
    if (status != DAYSTEP_STATUS_OK) {
        fprintf(stderr, "%s\n", daystep_error());
        exit(1);
    }
}

int main(void) {
    DaystepWorld *world;
    check(daystep_world_new("config day.start=17", &world));
    check(daystep_record(world, "game.dayrec"));

    // A real game gathers its input here, and ticks once every `frame_ms`.
    check(daystep_command(world, "join player=1"));
    for (int tick = 1; tick <= 600; tick++) {
        char *events;
        check(daystep_tick(world));
        check(daystep_events(world, true, &events));
        fputs(events, stdout);
        if (strstr(events, "\"event\":\"dusk\"")) {
            check(daystep_command(world, "set_weather weather=8"));
        }
        daystep_free(events);
    }
    check(daystep_finish_recording(world, NULL, NULL));
    check(daystep_save_file(world, NULL, 0, "game.daysave"));
    daystep_world_free(world);

    // Go back to a tick of the recording, and ask about it.
    DaystepWorld *replay;
    char *weather;
    check(daystep_replay_file("game.dayrec", &replay));
    check(daystep_seek(replay, 300));
    check(daystep_view(replay, "weather", &weather));
    printf("the weather at tick 300 was %s\n", weather);
    daystep_free(weather);
    daystep_world_free(replay);
    return 0;
}

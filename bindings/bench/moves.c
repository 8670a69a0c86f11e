// The benchmark's ticks from C. main.rs says what it reads and prints.

#include <daystep.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PLAYERS = 1000, TICKS = 600, PLAYS = 3 };

static char script[1 << 20];
static double positions[TICKS][PLAYERS][3];

static void check(DaystepStatus status) {
    if (status != DAYSTEP_STATUS_OK) {
        fprintf(stderr, "%s\n", daystep_error());
        exit(1);
    }
}

static void read_file(const char *path, void *bytes, size_t most) {
    FILE *file = fopen(path, "rb");
    if (!file || fread(bytes, 1, most, file) == 0) abort();
    fclose(file);
}

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(void) {
    read_file("opening.day", script, sizeof script - 1);
    read_file("positions", positions, sizeof positions);
    for (int play = 0; play < PLAYS; play++) {
        DaystepWorld *world;
        size_t changed = 0;
        check(daystep_world_new(script, &world));
        check(daystep_tick(world));
        for (int tick = 0; tick < TICKS; tick++) {
            DaystepMove moves[PLAYERS];
            for (uint32_t id = 0; id < PLAYERS; id++) {
                const double *at = positions[tick][id];
                moves[id] = (DaystepMove){id, at[0], at[1], at[2]};
            }
            DaystepShownChange *changes;
            size_t count;
            char *events;
            long long started = nanoseconds();
            check(daystep_move(world, DAYSTEP_PLAYER, moves, PLAYERS));
            check(daystep_tick(world));
            check(daystep_shown_changes(world, &changes, &count));
            check(daystep_events(world, false, &events));
            changed += count;
            daystep_free(changes);
            daystep_free(events);
            printf("%lld ", nanoseconds() - started);
        }
        DaystepNow now;
        check(daystep_now(world, &now));
        printf("= %zu ", changed);
        for (int byte = 0; byte < 32; byte++) printf("%02x", now.hash[byte]);
        printf("\n");
        daystep_world_free(world);
    }
    return 0;
}

// The benchmark's ticks from C#. main.rs says what it reads and prints.

using System;
using System.Diagnostics;
using System.IO;
using Daystep;

static class Moves
{
    const int Players = 1000, Ticks = 600, Plays = 3;

    static void Main()
    {
        for (var play = 0; play < Plays; play++)
        {
            using (var positions = new BinaryReader(File.OpenRead("positions")))
            using (var world = new World(File.ReadAllText("opening.day")))
            {
                Play(world, positions);
            }
        }
    }

    static void Play(World world, BinaryReader positions)
    {
        var moves = new Move[Players];
        var times = new long[Ticks];
        var changed = 0;
        world.Tick();
        for (var tick = 0; tick < Ticks; tick++)
        {
            for (uint id = 0; id < Players; id++)
            {
                moves[id] = new Move { Id = id, X = positions.ReadDouble(), Y = positions.ReadDouble(), Z = positions.ReadDouble() };
            }
            var started = Stopwatch.GetTimestamp();
            world.Move(moves);
            world.Tick();
            var changes = world.ShownChanges();
            var events = world.Events(withShownChanges: false);
            changed += changes.Length + events.Length;
            times[tick] = (Stopwatch.GetTimestamp() - started) * 1000000000 / Stopwatch.Frequency;
        }
        Console.WriteLine($"{string.Join(" ", times)} = {changed} {world.Now.Hash}");
    }
}

// Calls every method of Daystep.cs. Run it in a scratch folder: Test.exe SCENE.day DIVERGED.dayrec

using System;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using Daystep;

static class Test
{
    static int checks, failures;

    static void Is(string actual, string expected, [CallerLineNumber] int line = 0)
    {
        checks++;
        if (actual == expected) return;
        failures++;
        Console.Error.WriteLine($"Test.cs:{line}: expected {expected}, but got {actual}");
    }

    static void Has(string text, string part, [CallerLineNumber] int line = 0) =>
        Is(text.Contains(part) ? part : text, part, line);

    static string All<T>(T[] items, Func<T, FormattableString> show) =>
        string.Join("; ", items.Select(item => FormattableString.Invariant(show(item))));

    static string Failure(Action call)
    {
        try { call(); }
        catch (DaystepException error) { return $"{error.Status}: {error.Message}"; }
        catch (Exception error) { return error.GetType().Name; }
        return "no failure";
    }

    static void ReadsGiveTheScene(World world)
    {
        Is(All(new[] { world.Now }, n => $"{n.Tick} {n.TimeMs} {n.TimeOfDay} {n.Clock} {n.FrameMs} {n.Weather} {n.IsNight}"),
            "30 3000 22 9.5 100 5 True");
        Is($"\"{world.Now.Hash}\"", world.View("hash"));
        var lights = new[] { world.TerrainLight, world.UnitLight };
        Has(All(lights, l => $"{l.Color.X} {l.Color.Z} {l.Intensity} {l.AmbientColor.Y} {l.AmbientIntensity} {l.Direction.Z} {l.Lit.X}"),
            "0.5 0.125 0.75 0.375 0.0625 1 0.4375; 1 1 ");
        Is(All(world.Players(), p => $"{p.Id} {p.X} {p.Y} {p.Z} {p.World} {p.Interior} [{p.Vehicle}]"),
            "1 1.5 -2.25 3 7 8 []; 2 10 20 30 7 8 [21]; 3 0 0 0 0 0 []; 4 0 0 0 0 0 []");
        Is(All(world.Players(), p => $"{p.Health} {p.IsSpawned} {p.IsDead}"),
            "85 True False; 100 True False; 100 False False; 0 True True");
        Is(All(world.Vehicles().Concat(world.Pickups()).ToArray(), t => $"{t.Id} {t.X} {t.Y} {t.Z} {t.Radius} {t.World} {t.Interior}"),
            "21 10 20 30 200 7 8; 22 0 0 0 200 0 0; 31 -4 -5 -6 100 7 8");
        Has(All(world.Units(), u => $"{u.Id} {u.X} {u.Y} {u.Hp} {u.MaxHp} {u.Sight} {u.Side}"), "11 100.5 -50 300 420 700 1; 12 ");
        Is(All(world.Units(), u => $"[{u.Target}] {u.IsAsleep} {u.IsMelded}"),
            "[12] False False; [11] False False; [] False True; [] True False");
        Is(All(new[] { world.Shown(1), world.Shown(1, Kind.Vehicle), world.Shown(1, Kind.Pickup), world.Shown(9), world.Seen(1) },
            ids => $"[{string.Join(",", ids)}]"), "[2]; [21]; [31]; []; [12]");
        Is(All(world.ShownChanges(), c => $"{c.Viewer} {c.Subject} {c.Kind} {c.IsShown}"), "1 31 Pickup True; 2 31 Pickup True");
        Is($"{world.Events().Length} {world.Events(withShownChanges: false).Length}", "2 0");
        Is(world.View("players.1.nametag"), "\"Zoë 🌙\"");
        Has(world.Why("shown 1 2"), "{\"holds\":true,");
    }

    static void AnArrayOfMovesIsTheSameAsTheirCommands(World world)
    {
        using (var twin = world.Copy())
        {
            world.Move(new[] { new Move { Id = 1, X = 0.1, Y = 900, Z = -3 }, new Move { Id = 1 } }, count: 1);
            world.Move(new[] { new Move { Id = 22 }, new Move { Id = 21, X = 5, Y = 6, Z = 7 } }, Kind.Vehicle);
            world.Move(new Move[0]);
            twin.Command("{\"cmd\":\"move\",\"player\":1,\"x\":0.1,\"y\":900,\"z\":-3}");
            twin.Command("move_vehicle vehicle=21 x=5 y=6 z=7");
            world.Tick();
            twin.Tick();
            Is(world.Now.Hash, twin.Now.Hash);
        }
    }

    static void SavesAndRecordingsComeBack(World world)
    {
        var start = world.Now.Hash;
        world.SaveFile("säve.daysave", new byte[] { 1, 0, 2 });
        using (var loaded = World.Load(File.ReadAllBytes("säve.daysave"))) Is(BitConverter.ToString(loaded.Attachment()), "01-00-02");
        File.WriteAllBytes("bytes.daysave", world.Save());
        using (var loaded = World.LoadFile("bytes.daysave")) Is(loaded.Now.Hash, start);

        world.Record();
        world.Command("set_time_of_day hours=12");
        world.Tick();
        world.Note("noon");
        var first = world.FlushRecording();
        world.Tick();
        using (var cut = World.Replay(first)) Is($"{cut.Span.FirstTick} {cut.Span.LastTick} {cut.Span.IsCut}", "31 32 True");
        using (var replay = World.Replay(first.Concat(world.FinishRecording()).ToArray()))
        {
            replay.Verify();
            Is(replay.Now.Hash, start);
            replay.Seek(33);
            Is(replay.Now.Hash, world.Now.Hash);
            Has(replay.Why("night"), "\"since\":32");
            Has(Failure(() => replay.Command("day")), "Unsuited: ");
        }
    }

    static void MisuseThrows(World world, string diverged)
    {
        Has(Failure(() => new World("config day.strat=17")), "Invalid: script:1:");
        Has(Failure(() => world.View("wëther")), "wëther");
        Has(Failure(() => World.Load(new byte[] { 1, 2, 3 })), "File: not a save");
        using (var replay = World.ReplayFile(diverged)) Has(Failure(replay.Verify), "Diverged: ");
        Is(Failure(() => world.Command(null)), "ArgumentNullException");
        Is(Failure(() => world.Move(null)), "ArgumentNullException");
        Is(Failure(() => world.Command("day\0 and more")), "ArgumentException");
        Is(Failure(() => world.Move(new Move[1], count: 2)), "ArgumentOutOfRangeException");
        world.Dispose();
        world.Dispose();
        Is(Failure(world.Tick), "ObjectDisposedException");
    }

    static int Main(string[] arguments)
    {
        var world = new World(File.ReadAllText(arguments[0]));
        for (var tick = 0; tick < 30; tick++) world.Tick();
        ReadsGiveTheScene(world);
        AnArrayOfMovesIsTheSameAsTheirCommands(world);
        SavesAndRecordingsComeBack(world);
        MisuseThrows(world, arguments[1]);
        Console.WriteLine($"{checks} checks, {failures} failed");
        return failures == 0 ? 0 : 1;
    }
}

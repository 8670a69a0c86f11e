// A game loop that ticks, records and saves. It writes two files into the current folder.

using System;
using Daystep;

static class GameLoop
{
    static void Main()
    {
        using (var world = new World("config day.start=17"))
        {
            world.Record("game.dayrec");

            // A real game gathers its input here, and ticks once every `frame_ms`.
            world.Command("join player=1");
            while (world.Now.Tick < 600)
            {
                world.Tick();
                foreach (var json in world.Events())
                {
                    Console.WriteLine(json);
                    if (json.Contains("\"event\":\"dusk\"")) world.Command("set_weather weather=8");
                }
            }
            world.FinishRecording();
            world.SaveFile("game.daysave");
        }

        // Go back to a tick of the recording, and ask about it.
        using (var replay = World.ReplayFile("game.dayrec"))
        {
            replay.Seek(300);
            Console.WriteLine($"the weather at tick 300 was {replay.Now.Weather}");
        }
    }
}

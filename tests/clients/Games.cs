// Small games for test_unity.py, which names one as the first argument. All run in a comma locale.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Threading;
using HitstopClient;
using UnityEngine;

public static class Games
{
    static string url;
    static long frame;

    public static void Main(string[] args)
    {
        var culture = new CultureInfo("de-DE");
        culture.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = culture;
        if ((-1.5).ToString() != "\u22121,5") throw new Exception("the locale is not in force");
        Console.OutputEncoding = new System.Text.UTF8Encoding(false);
        url = args.ElementAtOrDefault(1);
        typeof(Games).GetMethod(args[0]).Invoke(null, null);
    }

    /// <summary>Tells the test how far the game is, and waits until it says to go on.</summary>
    static void Reach(string point)
    {
        Console.WriteLine(point);
        if (Console.ReadLine() == null) Environment.Exit(1);
    }

    static void WaitUntil(Func<bool> isDone)
    {
        while (!isDone()) Thread.Sleep(5);
    }

    static void Close(Client client)
    {
        if (!client.Close(60)) throw new Exception("not all was stored");
    }

    static Recorder ToServer() => Recorder.ToServer("token", () => frame / 60.0, () => frame, url);

    public static void Sample() => FrameSteppedSkill.Main(Environment.GetCommandLineArgs());

    public static void Manual()
    {
        typeof(UnityRecorder).GetMethod("SetUp", BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, null);
        Timeline.Start();
        var boss = new Boss();
        boss.Awake();
        Time.frameCount = 60;
        boss.Enter(SkillState.Windup, "cleave");
        Time.frameCount = 97;
        boss.Enter(SkillState.Active, "cleave");
        boss.onPlayerHurt.Invoke(new Hit { amount = 14, source = new GameObject { name = "Warden" } });
        Application.Quit();
    }

    class Base { public int Inherited { get; set; } = -3; }

    class Payload : Base
    {
        public SkillState type = SkillState.Active;
        public Payload self;
        public int Computed { get { throw new Exception("a getter was called"); } }
    }

    public static void Values()
    {
        double now = 1234.5;
        var recorder = Recorder.ToFile("values.jsonl", () => now);
        long first = recorder.Event("守灯人", "numbers", new
        {
            single = -0.1f, tiny = 1e-7, big = long.MinValue, money = 1234.5m, nan = float.NaN,
            infinite = double.NegativeInfinity, at = new Vector3 { x = 1.5f }, list = new[] { 0.5, 2 },
        });
        recorder.Event("a", "text", "\"\\\n\0😀\ud800", cause: first);
        var payload = new Payload();
        payload.self = payload;
        Action<Payload> channel = recorder.Tap("a", "object").Record;
        channel(payload);
        Action bare = recorder.Tap("a", "bare").Record;
        bare();
        recorder.Event("a", "dictionary", new Dictionary<double, bool> { [0.5] = true }, cause: 99);
        recorder.Event("a", "endless", Enumerable.Range(0, int.MaxValue));
        now = double.NaN;
        recorder.Move("a", 1.5f, -2);
        recorder.Move("a", float.NaN, 0);
        Close(recorder);
        recorder.Event("a", "late");
    }

    class Blow
    {
        [SerializeField] float _amount = 2.5f;
        int secret = 1;
        public virtual int Stored { get; set; }
        public virtual int Computed { get; set; }
        public float Hidden => _amount + secret;
    }

    class HeavyBlow : Blow
    {
        public override int Stored { get; set; } = 7;
        public override int Computed => 25;
    }

    class HeavierBlow : HeavyBlow { }

    public static void Payloads()
    {
        var recorder = Recorder.ToFile("payloads.jsonl", () => 1);
        recorder.Event("hero", "damaged", new HeavierBlow());
        recorder.Input("hero", SkillState.Active, new { state = "held" });
        Close(recorder);
    }

    public static void Taps()
    {
        var recorder = Recorder.ToFile("taps.jsonl", () => 1);
        UnityEngine.Events.UnityAction<float, string> hurt = recorder.Tap("hero", "damaged", "amount", "source").Record;
        hurt(2.5f, "boss");
        Action<int, SkillState, bool> three = recorder.Tap("hero", "three", "type").Record;
        three(1, SkillState.Active, true);
        Action<string[]> one = recorder.Tap("hero", "took", "items").Record;
        one(new[] { "key", "map" });
        Close(recorder);
    }

    public static void Scenes()
    {
        // The clock counts from 1970, and fails when asked for frame -1.
        Func<double> clock = () => 1.8e9 + checked((ulong)frame) / 60.0;
        var recorder = url == null ? Recorder.ToFile("scenes.jsonl", clock, () => frame) : ToServer();
        for (int scene = 0; scene < 3; scene++)
        {
            frame = 0;
            recorder.State("boss", "skill", "Windup", "cleave");
            frame = 36;
            recorder.State("boss", "skill", "Idle");
            frame = -1;
            if (url == null) recorder.Event("boss", "roar");
        }
        Close(recorder);
    }

    public static void Record()
    {
        var recorder = ToServer();
        Action<int> play = count =>
        {
            for (int i = 0; i < count; i++) recorder.Event("boss", "tick", new { number = ++frame });
        };
        play(100);
        WaitUntil(() => recorder.Pending == 0);
        Reach("connected");
        play(2500);
        Reach("played on");
        play(100);
        Close(recorder);
    }

    public static void Unsent()
    {
        var recorder = ToServer();
        recorder.Event("boss", "sent");
        WaitUntil(() => recorder.Pending == 0);
        Reach("connected");
        recorder.Event("boss", "second", cause: recorder.Event("boss", "first", cause: 1));
        Console.WriteLine(recorder.Close(0));
    }

    public static void Flood()
    {
        var recorder = ToServer();
        var fields = new { text = new string('灯', 2000) };
        long before = GC.GetTotalMemory(true);
        for (frame = 1; frame <= 20000; frame++) recorder.Event("boss", "tick", fields);
        long grown = GC.GetTotalMemory(true) - before;
        Reach($"{grown} {recorder.Pending}");
        WaitUntil(() => recorder.Pending == 0);
        recorder.Event("boss", "after");
        recorder.State("boss", "skill", "Idle", fields: new { position = "nowhere" });
        Console.WriteLine(recorder.Close(60));
    }

    /// <summary>It never closes its recorder, whose folder cannot be made.</summary>
    public static void Blocked() => Recorder.ToFile("taken/fight.jsonl", () => 1).Event("boss", "roar");

    /// <summary>Sends more commands than a recorder would keep of lines, and closes while they wait.</summary>
    public static void Backlog()
    {
        var world = new RemoteWorld("token", url: url);
        var reasons = new List<string>();
        Action<JsonObject> note = outcome => reasons.Add(outcome.Text("reason") ?? "ok");
        world.Send("spawn", new { entity = "hero", kind = "keeper" }, note);
        WaitUntil(() => world.Pending == 0);
        Reach("connected");
        for (int i = 0; i < 100; i++)
        {
            world.Send("despawn", new { entity = i + new string('x', 50000) }, note);
            world.Advance(0.5);
        }
        Console.WriteLine($"{world.Close(0.2)} {world.Send("despawn", new { entity = "hero" }, note)}");
        world.Poll();
        foreach (var same in reasons.GroupBy(reason => reason)) Console.WriteLine($"{same.Count()} {same.Key}");
    }

    public static void Drive()
    {
        var world = new RemoteWorld("token", yIsUp: true, url: url);
        var heard = new List<string>();
        var gameThread = Thread.CurrentThread;
        Action<string> hear = text => heard.Add(Thread.CurrentThread == gameThread ? text : "on another thread");
        world.EntryLogged += entry =>
            hear(FormattableString.Invariant($"{entry["seq"]} {entry.Number("t"):F3} {entry["type"]} {entry["entity"]}"));
        Action<string, object> send = (command, fields) =>
            world.Send(command, fields, outcome => hear($"> {command} {outcome.Text("reason") ?? "ok"}"));
        Action<int> play = count =>
        {
            for (int i = 0; i < count; i++) world.Advance(1 / 60.0);
        };
        const string hero = "守\"灯\\人";

        send("spawn", new { entity = hero, kind = "keeper" });
        send("spawn", new { entity = "boss", kind = "ash_warden", position = new Vector3 { x = 1.5f, y = 9, z = 2 } });
        play(30);
        send("use_skill", new { entity = "boss", skill = "cleave" });
        WaitUntil(() => world.Pending == 0);
        Reach("connected");
        play(30);
        send("strike", new { entity = "boss", target = hero });
        play(9);
        send("no_such_command", null);
        send("strike", new { entity = "boss", target = hero });
        Reach("played on");
        play(111);
        Close(world);
        world.Poll();
        heard.ForEach(Console.WriteLine);
    }

    public static void Pause()
    {
        var world = new RemoteWorld("token", url: url);
        world.Send("spawn", new { entity = "clock", kind = "clock" });
        world.Advance(700);
        world.Send("despawn", new { entity = "clock" }, outcome => Console.WriteLine(outcome["accepted"]));
        Close(world);
        world.Poll();
    }
}

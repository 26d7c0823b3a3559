using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;

namespace HitstopClient
{
    /// <summary>
    /// Drives the world of `hitstop serve`. One frame is under way at a time, and it holds all that
    /// the game did since the last. Each command carries its own time, so the log does not depend
    /// on how they fall into frames. If another driver has taken the world past that time, the
    /// command happens at once.
    /// </summary>
    public sealed class RemoteWorld : Client
    {
        const int MaxUndelivered = 10000;
        // The server rounds times to flicks.
        const double Rounding = 1e-6;
        // The server refuses a frame of over 30 days.
        const double MaxFrameSeconds = 29 * 24 * 3600;

        static readonly string[] commandKeys = { "do", "at" };

        readonly Queue<Action> deliveries = new Queue<Action>();
        readonly string rescuePath;
        readonly bool yIsUp;
        double elapsed;

        // Only the client's thread uses these, until it has ended.
        readonly string name = Guid.NewGuid().ToString("N");
        string run;
        double origin, played;
        long frameId;
        // How many of the oldest commands are known to have a bad one among them, or 0.
        int suspects;
        Frame unanswered;

        /// <summary>Connects in the background. The server may start later, or restart with --resume.</summary>
        /// <param name="yIsUp">True for a 3D Unity game, in whose vectors y is height.</param>
        public RemoteWorld(string tokenFile, bool yIsUp = false, string url = DefaultUrl)
        {
            var address = new Uri(url);
            this.yIsUp = yIsUp;
            rescuePath = Path.GetFullPath(Path.ChangeExtension(tokenFile, "unsent-frames.jsonl"));
            Start(url, stop => SendFrames(address, tokenFile, stop));
        }

        /// <summary>Gets each entry of this driver's frames once and in order, during Advance or Poll.</summary>
        public event Action<JsonObject> EntryLogged;

        /// <summary>Lets time pass in the world, and calls Poll.</summary>
        public void Advance(double seconds)
        {
            if (!(seconds >= 0) || double.IsInfinity(seconds))
                throw new ArgumentOutOfRangeException(nameof(seconds), "expected a finite time of 0 or more");
            lock (Gate)
                if (!IsClosed) elapsed += seconds;
            Poll();
        }

        /// <summary>Queues a command for now. Returns false, with a warning, if the client is closed.</summary>
        /// <param name="onOutcome">Gets `accepted`, `reason` and `margin`, during a later Advance or Poll.</param>
        public bool Send(string command, object fields, Action<JsonObject> onOutcome = null)
        {
            string json = new JsonWriter().Add("do", command ?? "").AddMembers(fields, commandKeys).ToString();
            lock (Gate)
            {
                if (IsClosed)
                {
                    Warn($"{command} is not sent, as the world is closed");
                    if (onOutcome != null) deliveries.Enqueue(() => onOutcome(NotApplied("closed")));
                    return false;
                }
                // A command is never dropped, as all that follows depends on it.
                if (!HasRoomFor(json)) Warn("over 4 million characters of commands wait for the server, in memory");
                Enqueue(new Command { Json = json, Elapsed = elapsed, OnOutcome = onOutcome });
                Monitor.Pulse(Gate);
                return true;
            }
        }

        /// <summary>Calls the handlers, on this thread, for the entries and outcomes that have arrived.</summary>
        public void Poll()
        {
            int count;
            lock (Gate) count = deliveries.Count;
            for (; count > 0; count--)
            {
                Action deliver;
                lock (Gate)
                {
                    // A handler may have called Poll too.
                    if (deliveries.Count == 0) break;
                    deliver = deliveries.Dequeue();
                }
                deliver();
            }
            lock (Gate) Monitor.Pulse(Gate);
        }

        /// <summary>Saves the messages that were left to send. Sent later, they apply each command once.</summary>
        internal override string Rescue()
        {
            WaitForThread();
            int count = Pending;
            if (count == 0) return "No command waited";
            var messages = new List<string> { Hello().ToString() };
            suspects = 0;
            for (var frame = unanswered ?? NextFrame(); frame != null; frame = NextFrame())
            {
                messages.Add(frame.Json);
                played = frame.Elapsed;
                lock (Gate) frame.Commands.ForEach(command => FinishCommand(NotApplied("unsent")));
            }
            return $"{count} still waited, and {Save(messages, rescuePath)}";
        }

        JsonWriter Hello() => Connection.Hello().Add("client", name).Add("run", run).Add("up", yIsUp ? "y" : "z");

        static JsonObject NotApplied(string reason, string message = null) => JsonObject.Parse(
            new JsonWriter().Add("accepted", false).Add("reason", reason).Add("message", message).ToString());

        void SendFrames(Uri url, string tokenFile, CancellationToken stop)
        {
            using (var connection = new Connection(stop))
            {
                var welcome = connection.Open(url, tokenFile, Hello());
                if (run == null) origin = welcome.Number("t");
                run = welcome.Text("run");
                // A frame with no reply goes again unchanged, so that the server knows it.
                while ((unanswered = unanswered ?? NextFrame()) != null)
                {
                    var reply = connection.Ask(unanswered.Json, "bad_command");
                    if (reply.Text("type") == "error") OnBadCommand(unanswered, reply.Text("message"));
                    else OnPlayed(unanswered, reply);
                    unanswered = null;
                }
            }
        }

        /// <summary>Waits for something to send. Returns null once the client is closed, and all is played.</summary>
        Frame NextFrame()
        {
            var frame = new Frame();
            lock (Gate)
            {
                while (!IsClosed && (IsUpToDate || deliveries.Count >= MaxUndelivered)) Monitor.Wait(Gate);
                if (IsUpToDate) return null;
                var batch = suspects > 0 ? PeekBatch((suspects + 1) / 2) : PeekBatch();
                var commands = batch.ConvertAll(item => (Command)item);
                double end = batch.Count < Pending ? commands[batch.Count - 1].Elapsed : elapsed;
                frame.Elapsed = Math.Min(end, played + MaxFrameSeconds);
                frame.Commands = commands.FindAll(command => command.Elapsed <= frame.Elapsed);
            }
            var timed = frame.Commands.ConvertAll(
                command => JsonWriter.WithFirst("at", origin + command.Elapsed, command.Json));
            frame.Json = new JsonWriter()
                .Add("type", "frame").Add("id", ++frameId).Add("t", origin + frame.Elapsed)
                .Add("allow_late", true).AddArray("commands", timed).ToString();
            return frame;
        }

        bool IsUpToDate => Pending == 0 && played == elapsed;

        void OnPlayed(Frame frame, JsonObject reply)
        {
            var entries = reply.Objects("entries");
            var outcomes = reply.Objects("outcomes");
            // After a long pause the world may stop short. The commands that it did not reach stay queued.
            double reached = reply.Number("t") - origin;
            played = reached < frame.Elapsed - Rounding ? reached : frame.Elapsed;
            lock (Gate)
            {
                foreach (var entry in entries) deliveries.Enqueue(() => EntryLogged?.Invoke(entry));
                foreach (var outcome in outcomes)
                    if (outcome.Text("reason") != "catching_up") FinishCommand(outcome);
            }
        }

        /// <summary>The server applied none of the frame. Its commands go again in halves, to find the bad one.</summary>
        void OnBadCommand(Frame frame, string message)
        {
            suspects = frame.Commands.Count;
            if (suspects > 1) return;
            Warn("a command is left out: " + message);
            lock (Gate) FinishCommand(NotApplied("bad_command", message));
        }

        void FinishCommand(JsonObject outcome)
        {
            var onOutcome = ((Command)Dequeue()).OnOutcome;
            if (onOutcome != null) deliveries.Enqueue(() => onOutcome(outcome));
            if (suspects > 0) suspects--;
        }

        sealed class Command : Item
        {
            public double Elapsed;
            public Action<JsonObject> OnOutcome;
        }

        sealed class Frame
        {
            public string Json;
            public double Elapsed;
            public List<Command> Commands;
        }
    }
}

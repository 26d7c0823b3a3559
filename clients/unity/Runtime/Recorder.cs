using System;
using System.Collections.Generic;
using System.IO;
using System.Text;
using System.Threading;

namespace HitstopClient
{
    /// <summary>Records a game's state changes, events and inputs as an observed run.</summary>
    public sealed class Recorder : Client
    {
        const int BatchMilliseconds = 50;
        const double LongestSeconds = 1e9;

        static readonly string[] eventKeys = { "t", "frame", "seq", "cause", "entity", "type" };
        static readonly string[] stateKeys =
            { "t", "frame", "seq", "cause", "entity", "type", "machine", "state", "label" };
        static readonly string[] inputKeys = { "t", "frame", "seq", "cause", "entity", "type", "state", "input" };

        readonly Func<double> clock;
        readonly Func<long> frame;
        readonly string rescuePath;
        double now;
        double? origin;
        long? frameNow;
        long seq, dropped;

        // Only the client's thread uses these.
        string run;
        long storedLines, storedBytes;
        bool hasMadeFile;

        Recorder(Func<double> clock, Func<long> frame, string path)
        {
            if (clock == null) throw new ArgumentNullException(nameof(clock));
            this.clock = clock;
            this.frame = frame;
            rescuePath = Path.GetFullPath(Path.ChangeExtension(path, "unsent.jsonl"));
        }

        /// <summary>Records to a file for `hitstop import`. A file that is there gets a number, and is kept.</summary>
        /// <param name="clock">Returns the game's time in seconds.</param>
        /// <param name="frame">Returns the game's frame number.</param>
        public static Recorder ToFile(string path, Func<double> clock, Func<long> frame = null)
        {
            var recorder = new Recorder(clock, frame, path);
            string fullPath = Path.GetFullPath(path);
            recorder.Start(fullPath, stop => recorder.WriteFile(fullPath, stop));
            return recorder;
        }

        /// <summary>Records to `hitstop serve --observe`, which may start later, or restart.</summary>
        public static Recorder ToServer(
            string tokenFile, Func<double> clock, Func<long> frame = null, string url = DefaultUrl)
        {
            var recorder = new Recorder(clock, frame, tokenFile);
            var address = new Uri(url);
            recorder.Start(url, stop => recorder.SendLines(address, tokenFile, stop));
            return recorder;
        }

        /// <summary>Records that a state begins. Returns the line's number, for a later `cause`.</summary>
        /// <param name="state">Text, an enum, or an object whose ToString names the state.</param>
        /// <param name="label">What the state belongs to, such as an attack's id.</param>
        public long State(
            string entity, string machine, object state, string label = null, object fields = null, long cause = 0)
        {
            string name = JsonWriter.TextOf(state);
            return Record(entity, cause, fields, stateKeys, line =>
                line.Add("machine", machine).Add("state", OrNone(name)).Add("label", label));
        }

        /// <summary>Records an event of any type. Returns the line's number, for a later `cause`.</summary>
        public long Event(string entity, string type, object fields = null, long cause = 0) =>
            Record(entity, cause, fields, eventKeys, line => line.Add("type", OrNone(type)));

        /// <summary>Records a player's input, such as a press. Returns the line's number, for a later `cause`.</summary>
        /// <param name="input">Text, an enum, or an object whose ToString names the input.</param>
        public long Input(string entity, object input, object fields = null)
        {
            string name = JsonWriter.TextOf(input);
            return Record(entity, 0, fields, inputKeys, line => line.Add("input", OrNone(name)));
        }

        /// <summary>Records where an entity is. A 3D Unity game passes x, z and y.</summary>
        public void Move(string entity, float x, float y, float height = 0)
        {
            float sum = x + y + height;
            if (float.IsNaN(sum) || float.IsInfinity(sum)) Warn($"{entity}'s position is not finite, and is left out");
            else Record(entity, 0, null, eventKeys, line => line.Add("position", new[] { x, y, height }));
        }

        /// <summary>Returns a listener for an event channel: `channel.Raised += recorder.Tap(...).Record`.</summary>
        /// <param name="names">The fields for the channel's arguments. Default: arg1, arg2 and arg3.</param>
        public EventTap Tap(string entity, string type, params string[] names) => new EventTap(this, entity, type, names);

        internal override void OnClosing() => NoteDroppedLines();

        internal override string Rescue()
        {
            List<string> lines;
            lock (Gate) lines = PeekAll().ConvertAll(item => item.Json);
            if (lines.Count == 0) return "No line waited";
            // Causes name lines by their numbers, which go on from this one.
            lines[0] = JsonWriter.WithFirst("seq", seq - lines.Count + 1, lines[0]);
            return $"{lines.Count} still waited, and {Save(lines, rescuePath)}. `hitstop import` reads such a file";
        }

        static string OrNone(string name) => string.IsNullOrEmpty(name) ? "none" : name;

        long Record(string entity, long cause, object fields, string[] reserved, Action<JsonWriter> addKeys)
        {
            lock (Gate)
            {
                // No warning, as each object that is disabled while the game quits still comes here.
                if (IsClosed) return 0;
                ReadClock();
                if (dropped > 0 && IsHalfEmpty) NoteDroppedLines();
                if (dropped == 0)
                {
                    string json = Write(entity, cause, fields, reserved, addKeys);
                    if (HasRoomFor(json))
                    {
                        Enqueue(new Item { Json = json });
                        return ++seq;
                    }
                    WarnOfLoss("the queue is full, so new lines are dropped");
                }
                dropped++;
                return 0;
            }
        }

        /// <summary>A time that goes back is written as it is. The reader takes it for a new scene.</summary>
        void ReadClock()
        {
            frameNow = null;
            try
            {
                double t = clock();
                if (double.IsNaN(t) || double.IsInfinity(t)) throw new ArgumentException("it is not finite");
                // A clock that counts from 1970 is past a run's limit.
                origin = origin ?? (t > LongestSeconds ? t : 0);
                if (Math.Abs(t - origin.Value) > LongestSeconds) throw new ArgumentException("it is past the limit");
                now = t - origin.Value;
                frameNow = frame?.Invoke();
            }
            catch (Exception error)
            {
                Warn("the clock cannot be read, so a line has the last time that it gave: " + error.Message);
            }
        }

        string Write(string entity, long cause, object fields, string[] reserved, Action<JsonWriter> addKeys)
        {
            var line = new JsonWriter().Add("t", now).Add("frame", frameNow).Add("entity", entity);
            addKeys(line);
            // A number from an earlier recorder may be past this one's lines.
            if (0 < cause && cause <= seq) line.Add("cause", cause);
            try
            {
                return (fields == null ? line : line.AddMembers(fields, reserved)).ToString();
            }
            catch (Exception error)
            {
                Warn($"a line is recorded without its {fields.GetType().Name}: {error.Message}");
                return Write(entity, cause, null, reserved, addKeys);
            }
        }

        /// <summary>Marks the gap in the run itself, so that no state is timed across it.</summary>
        void NoteDroppedLines()
        {
            if (dropped == 0) return;
            var line = new JsonWriter().Add("t", now).Add("type", "lines_dropped").Add("count", dropped);
            Enqueue(new Item { Json = line.ToString() });
            seq++;
            dropped = 0;
        }

        /// <summary>Waits for lines. An empty batch means that the recorder is closed, and all are stored.</summary>
        List<string> NextBatch()
        {
            lock (Gate)
            {
                while (Pending == 0 && !IsClosed) Monitor.Wait(Gate, BatchMilliseconds);
                return PeekBatch().ConvertAll(item => item.Json);
            }
        }

        void MarkStored(int count)
        {
            lock (Gate)
                for (int i = 0; i < count; i++) Dequeue();
            storedLines += count;
        }

        void SendLines(Uri url, string tokenFile, CancellationToken stop)
        {
            using (var connection = new Connection(stop))
            {
                var hello = Connection.Hello().Add("observe", true).Add("run", run);
                run = connection.Open(url, tokenFile, hello).Text("run");
                List<string> lines;
                do
                {
                    lines = NextBatch();
                    // The server skips the lines that it has, so a batch with no reply is just sent again.
                    var message = new JsonWriter()
                        .Add("type", "lines").Add("first", storedLines + 1).Add("close", lines.Count == 0);
                    var reply = connection.Ask(message.AddArray("lines", lines).ToString());
                    MarkStored(lines.Count);
                    foreach (var line in reply.Objects("rejected")) Warn("a line is left out: " + line.Text("message"));
                } while (lines.Count > 0);
            }
        }

        void WriteFile(string path, CancellationToken stop)
        {
            if (!hasMadeFile) MakeWayFor(path);
            var mode = hasMadeFile ? FileMode.Open : FileMode.CreateNew;
            using (var file = new FileStream(path, mode, FileAccess.Write, FileShare.Read))
            {
                hasMadeFile = true;
                // This writes over the part of a batch that a full disk cut short.
                file.Position = storedBytes;
                for (var lines = NextBatch(); lines.Count > 0 && !stop.IsCancellationRequested; lines = NextBatch())
                {
                    byte[] bytes = Encoding.UTF8.GetBytes(string.Join("\n", lines) + "\n");
                    file.Write(bytes, 0, bytes.Length);
                    file.Flush();
                    storedBytes += bytes.Length;
                    MarkStored(lines.Count);
                }
                stop.ThrowIfCancellationRequested();
            }
        }
    }

    /// <summary>Records an event each time that a channel calls it. Record fits Action and UnityAction alike.</summary>
    public sealed class EventTap
    {
        readonly Recorder recorder;
        readonly string entity, type;
        readonly string[] names;

        internal EventTap(Recorder recorder, string entity, string type, string[] names)
        {
            this.recorder = recorder;
            this.entity = entity;
            this.type = type;
            this.names = names ?? new string[0];
        }

        /// <summary>Listens to a channel with no payload.</summary>
        public void Record() => recorder.Event(entity, type);

        /// <summary>Listens to a channel with a payload, and records its fields unless the tap names it.</summary>
        public void Record<T>(T payload) =>
            recorder.Event(entity, type, names.Length == 0 ? (object)payload : Named(payload));

        /// <summary>Listens to a channel with two arguments.</summary>
        public void Record<T1, T2>(T1 first, T2 second) => recorder.Event(entity, type, Named(first, second));

        /// <summary>Listens to a channel with three arguments.</summary>
        public void Record<T1, T2, T3>(T1 first, T2 second, T3 third) =>
            recorder.Event(entity, type, Named(first, second, third));

        Dictionary<string, object> Named(params object[] arguments)
        {
            var fields = new Dictionary<string, object>();
            for (int i = 0; i < arguments.Length; i++)
                fields[(i < names.Length ? names[i] : null) ?? $"arg{i + 1}"] = arguments[i];
            return fields;
        }
    }
}

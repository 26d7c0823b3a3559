using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;

namespace HitstopClient
{
    /// <summary>
    /// A queue, and a thread that empties it. The game adds to the queue, and the thread
    /// removes an item only once it is stored. Gate guards all that they share, and is never held
    /// during I/O, so the game does not wait for a disk or a server.
    /// </summary>
    public abstract class Client : IDisposable
    {
        /// <summary>Where `hitstop serve` listens by default.</summary>
        public const string DefaultUrl = "ws://127.0.0.1:7474/socket";

        const int MaxQueuedCharacters = 4000000;
        const int MaxBatchCount = 1000;
        const int MaxWarnings = 100;
        const int RetryMilliseconds = 250;

        /// <summary>Gets each warning, on any thread. In Unity, it is Debug.LogWarning.</summary>
        public static Action<string> OnWarning = Console.Error.WriteLine;

        internal readonly object Gate = new object();

        readonly Queue<Item> queue = new Queue<Item>();
        readonly HashSet<string> warned = new HashSet<string>();
        readonly CancellationTokenSource stop = new CancellationTokenSource();
        Thread thread;
        long queuedCharacters;
        volatile bool isFinished, hasLeftOut;

        internal Client() { }

        /// <summary>How many lines or commands are not stored yet.</summary>
        public int Pending
        {
            get { lock (Gate) return queue.Count; }
        }

        internal bool IsClosed { get; private set; }

        /// <summary>
        /// Takes no more, waits for the rest to be stored, and returns whether all was. If nothing is
        /// stored for `timeoutSeconds`, it writes the rest to a file, and a warning says where.
        /// </summary>
        public bool Close(double timeoutSeconds = 2)
        {
            lock (Gate)
            {
                if (IsClosed) return isFinished && !hasLeftOut;
                OnClosing();
                IsClosed = true;
                Monitor.Pulse(Gate);
            }
            AppDomain.CurrentDomain.ProcessExit -= CloseOnExit;
            AppDomain.CurrentDomain.DomainUnload -= CloseOnExit;
            int before;
            do
            {
                before = Pending;
                if (thread.Join(TimeSpan.FromSeconds(timeoutSeconds))) return isFinished && !hasLeftOut;
            } while (Pending < before);
            stop.Cancel();
            OnWarning($"hitstop: {thread.Name}: closed before all was stored. {Rescue()}");
            return false;
        }

        /// <summary>Calls Close.</summary>
        public void Dispose() => Close();

        void CloseOnExit(object sender, EventArgs arguments) => Close();

        internal virtual void OnClosing() { }

        /// <summary>Saves what was not stored, and returns the end of a warning.</summary>
        internal abstract string Rescue();

        /// <summary>Writes lines to the path, or else to the user's own data folder. Says where they are.</summary>
        internal static string Save(List<string> lines, string path)
        {
            string data = Environment.GetFolderPath(
                Environment.SpecialFolder.LocalApplicationData, Environment.SpecialFolderOption.DoNotVerify);
            string failure = "";
            foreach (string place in new[] { path, Path.Combine(data, "hitstop", Path.GetFileName(path)) })
            {
                try
                {
                    MakeWayFor(place);
                    File.WriteAllText(place, string.Join("\n", lines) + "\n");
                    return $"are in {place}";
                }
                catch (Exception error)
                {
                    failure = error.Message;
                }
            }
            return $"cannot be saved: {failure}";
        }

        /// <summary>Makes the path's folder, and gives a file that is there a number.</summary>
        internal static void MakeWayFor(string path)
        {
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            for (int number = 1; File.Exists(path); number++)
            {
                string numbered = Path.ChangeExtension(path, number + Path.GetExtension(path));
                if (!File.Exists(numbered)) File.Move(path, numbered);
            }
        }

        internal List<Item> PeekAll() => new List<Item>(queue);

        /// <summary>Runs `work` on the thread, and again each time that it throws.</summary>
        internal void Start(string destination, Action<CancellationToken> work)
        {
            thread = new Thread(() => Retry(work)) { Name = destination, IsBackground = true };
            thread.Start();
            // A game may end with no Close. Unity's editor unloads the domain when scripts are reloaded.
            AppDomain.CurrentDomain.ProcessExit += CloseOnExit;
            AppDomain.CurrentDomain.DomainUnload += CloseOnExit;
        }

        internal void WaitForThread() => thread.Join();

        /// <summary>Gives each warning once, so that a fault in every frame does not flood the log.</summary>
        internal void Warn(string message)
        {
            lock (warned)
            {
                if (warned.Count >= MaxWarnings) message = "further warnings are not shown";
                if (!warned.Add(message)) return;
            }
            OnWarning($"hitstop: {thread.Name}: {message}");
        }

        /// <summary>Warns that something will never be stored. Close then returns false.</summary>
        internal void WarnOfLoss(string message)
        {
            hasLeftOut = true;
            Warn(message);
        }

        internal bool IsHalfEmpty => queuedCharacters <= MaxQueuedCharacters / 2;

        internal bool HasRoomFor(string json) => queuedCharacters + json.Length <= MaxQueuedCharacters;

        internal void Enqueue(Item item)
        {
            queue.Enqueue(item);
            queuedCharacters += item.Json.Length;
        }

        internal Item Dequeue()
        {
            queuedCharacters -= queue.Peek().Json.Length;
            return queue.Dequeue();
        }

        /// <summary>Returns the oldest items, as many as fit in a message, and leaves them queued.</summary>
        internal List<Item> PeekBatch(int maxCount = MaxBatchCount)
        {
            var batch = new List<Item>();
            int length = 0;
            foreach (var item in queue)
            {
                length += item.Json.Length;
                if (batch.Count == maxCount || (batch.Count > 0 && length > JsonWriter.MaxLength)) break;
                batch.Add(item);
            }
            return batch;
        }

        void Retry(Action<CancellationToken> work)
        {
            do
            {
                try
                {
                    work(stop.Token);
                    isFinished = true;
                }
                catch (Exception error)
                {
                    if (!stop.IsCancellationRequested)
                        Warn(error.GetBaseException().Message.TrimEnd('.') + ". Trying again");
                }
            } while (!isFinished && !stop.Token.WaitHandle.WaitOne(RetryMilliseconds));
        }

        internal class Item
        {
            public string Json;
        }
    }
}

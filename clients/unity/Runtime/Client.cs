using System;
using System.Collections.Generic;
using System.Threading;

namespace HitstopClient
{
    /// <summary>
    /// A bounded queue, and a thread that empties it. The game adds to the queue, and the thread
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
        int queuedCharacters;
        volatile bool isFinished;

        internal Client() { }

        /// <summary>How many lines or commands are not stored yet.</summary>
        public int Pending
        {
            get { lock (Gate) return queue.Count; }
        }

        internal bool IsClosed { get; private set; }

        /// <summary>Takes no more, waits for the rest to be stored, and returns whether it was.</summary>
        public bool Close(double timeoutSeconds = 2)
        {
            lock (Gate)
            {
                if (IsClosed) return isFinished;
                OnClosing();
                IsClosed = true;
                Monitor.Pulse(Gate);
            }
            if (thread.Join(TimeSpan.FromSeconds(timeoutSeconds))) return isFinished;
            stop.Cancel();
            OnWarning($"hitstop: {thread.Name}: closed before all was stored. {Pending} still waited{Rescue()}");
            return false;
        }

        /// <summary>Calls Close.</summary>
        public void Dispose() => Close();

        internal virtual void OnClosing() { }

        /// <summary>Keeps what could not be stored, if it can, and returns the end of a warning.</summary>
        internal virtual string Rescue() => "";

        internal List<Item> PeekAll() => new List<Item>(queue);

        /// <summary>Runs `work` on the thread, and again each time that it throws.</summary>
        internal void Start(string destination, Action<CancellationToken> work)
        {
            thread = new Thread(() => Retry(work)) { Name = destination, IsBackground = true };
            thread.Start();
        }

        /// <summary>Gives each warning once, so that a fault in every frame does not flood the log.</summary>
        internal void Warn(string message)
        {
            lock (warned)
                if (warned.Count >= MaxWarnings || !warned.Add(message)) return;
            OnWarning($"hitstop: {thread.Name}: {message}");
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

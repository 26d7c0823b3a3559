using System;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;

namespace HitstopClient
{
    /// <summary>A WebSocket to `hitstop serve`. Its calls wait, so only a client's own thread makes them.</summary>
    sealed class Connection : IDisposable
    {
        readonly ClientWebSocket socket = new ClientWebSocket();
        readonly byte[] buffer = new byte[16384];
        readonly CancellationToken stop;

        public Connection(CancellationToken stop) { this.stop = stop; }

        public static JsonWriter Hello() => new JsonWriter().Add("type", "hello").Add("protocol", 1);

        /// <summary>Connects, says this hello with the token, and returns the welcome.</summary>
        public JsonObject Open(Uri url, string tokenFile, JsonWriter hello)
        {
            // The server makes this file, and may start after the game.
            if (!File.Exists(tokenFile))
                throw new IOException($"there is no {tokenFile} yet. `hitstop serve --token-file` makes it");
            string token = File.ReadAllText(tokenFile).Trim();
            socket.Options.Proxy = null;
            socket.ConnectAsync(url, stop).Wait(stop);
            return Ask(hello.Add("token", token).ToString());
        }

        /// <summary>Sends a message and returns its reply. Any error but the expected one is thrown.</summary>
        public JsonObject Ask(string message, string expectedError = null)
        {
            var bytes = new ArraySegment<byte>(Encoding.UTF8.GetBytes(message));
            socket.SendAsync(bytes, WebSocketMessageType.Text, true, stop).Wait(stop);
            var reply = JsonObject.Parse(Receive());
            if (reply.Text("type") == "error" && reply.Text("code") != expectedError)
                throw new IOException($"the server answers {reply.Text("code")}: {reply.Text("message")}");
            return reply;
        }

        public void Dispose() => socket.Dispose();

        string Receive()
        {
            var whole = new MemoryStream();
            while (true)
            {
                var part = socket.ReceiveAsync(new ArraySegment<byte>(buffer), stop);
                part.Wait(stop);
                if (part.Result.MessageType == WebSocketMessageType.Close)
                    throw new IOException("the server closed the connection");
                whole.Write(buffer, 0, part.Result.Count);
                if (part.Result.EndOfMessage) return Encoding.UTF8.GetString(whole.ToArray());
            }
        }
    }
}

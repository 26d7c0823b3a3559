using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace HitstopClient
{
    /// <summary>An object from the server, such as an entry of the log or a command's outcome.</summary>
    public sealed class JsonObject
    {
        internal readonly Dictionary<string, object> Members = new Dictionary<string, object>();

        /// <summary>A string, double, bool, List&lt;object&gt; or JsonObject, or null if there is none.</summary>
        public object this[string key]
        {
            get
            {
                object value;
                return Members.TryGetValue(key, out value) ? value : null;
            }
        }

        /// <summary>Returns a text field, or null if there is none.</summary>
        public string Text(string key) => this[key] as string;

        /// <summary>Returns a number field, or NaN if there is none.</summary>
        public double Number(string key) => this[key] as double? ?? double.NaN;

        /// <summary>Returns whether a field is true.</summary>
        public bool Flag(string key) => true.Equals(this[key]);

        internal List<JsonObject> Objects(string key) => ((List<object>)this[key]).Cast<JsonObject>().ToList();

        internal static JsonObject Parse(string json) => (JsonObject)new Reader(json).ReadValue();

        /// <summary>Reads what the server wrote, so it does not check commas and colons.</summary>
        sealed class Reader
        {
            readonly string json;
            int at;

            public Reader(string json) { this.json = json; }

            public object ReadValue()
            {
                if (Take('"')) return ReadText();
                if (Take('['))
                {
                    var items = new List<object>();
                    while (!Take(']')) items.Add(ReadValue());
                    return items;
                }
                if (Take('{'))
                {
                    var found = new JsonObject();
                    while (!Take('}')) found.Members[(string)ReadValue()] = ReadValue();
                    return found;
                }
                int start = at;
                while (",]} ".IndexOf(json[at]) < 0) at++;
                string word = json.Substring(start, at - start);
                if (word == "null") return null;
                if (word == "true" || word == "false") return word == "true";
                return double.Parse(word, NumberStyles.Float, CultureInfo.InvariantCulture);
            }

            bool Take(char wanted)
            {
                while (json[at] <= ' ' || json[at] == ',' || json[at] == ':') at++;
                if (json[at] != wanted) return false;
                at++;
                return true;
            }

            string ReadText()
            {
                var text = new StringBuilder();
                for (char c = json[at++]; c != '"'; c = json[at++])
                    text.Append(c == '\\' ? ReadEscape() : c);
                return text.ToString();
            }

            char ReadEscape()
            {
                char c = json[at++];
                if (c != 'u') return "\"\\/\b\f\n\r\t"["\"\\/bfnrt".IndexOf(c)];
                at += 4;
                return (char)Convert.ToInt32(json.Substring(at - 4, 4), 16);
            }
        }
    }
}

"""The browser debugger, and the socket for game engines."""

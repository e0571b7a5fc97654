// A preload that confines servers to loopback. The conformance suite's mocks would listen on every interface.
const net = require("node:net");

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, ...rest) {
  if (typeof port !== "number" || typeof rest[0] === "string") return listen.call(this, port, ...rest);
  // With a host, the port would be known only a moment later, and the suite reads it at once.
  return listen.call(this, net._createServerHandle("127.0.0.1", port, 4), ...rest);
};

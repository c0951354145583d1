// The server side of RFC 6455, with the commonly used part of the ws package's interface.
"use strict";

const { createHash } = require("node:crypto");
const { EventEmitter } = require("node:events");

const maxMessageBytes = 16 << 20;
const closeTimeoutMs = 5000;
const opcodes = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
const states = { open: 1, closing: 2, closed: 3 };

/** Emits "message" (data, isBinary), "pong" and "close" (code). */
class WebSocket extends EventEmitter {
  OPEN = states.open;
  readyState = states.open;
  #socket;
  #closeCode = 1006;
  /** @type {Buffer} */
  #unread = Buffer.alloc(0);
  /** @type {{isBinary: boolean, parts: Buffer[], size: number} | undefined} */
  #message;

  /** @param {import("node:stream").Duplex} socket */
  constructor(socket) {
    super();
    this.#socket = socket;
    socket.on("end", () => socket.end());
    socket.on("close", () => {
      this.readyState = states.closed;
      this.emit("close", this.#closeCode);
    });
    socket.on("data", (chunk) => {
      this.#unread = Buffer.concat([this.#unread, chunk]);
      try {
        while (this.readyState === states.open && this.#readFrame());
      } catch (error) {
        console.error(error);
        this.close(1011);
      }
    });
  }

  /**
   * @param {string | Uint8Array} data
   * @param {{binary?: boolean}} [options]
   */
  send(data, options) {
    const binary = options?.binary ?? typeof data !== "string";
    this.#write(binary ? opcodes.binary : opcodes.text, Buffer.from(data));
  }

  ping() {
    this.#write(opcodes.ping, Buffer.alloc(0));
  }

  close(code = 1000, reason = "") {
    if (this.readyState !== states.open) return;
    this.#write(opcodes.close, Buffer.concat([Buffer.of(code >> 8, code & 255), Buffer.from(reason)]));
    this.readyState = states.closing;
    this.#closeCode = code;
    this.#socket.end();
    setTimeout(() => this.terminate(), closeTimeoutMs).unref();
  }

  terminate() {
    this.#socket.destroy();
  }

  /**
   * @param {number} opcode
   * @param {Buffer} payload
   */
  #write(opcode, payload) {
    if (this.readyState !== states.open) return;
    const size = payload.length;
    let header = Buffer.of(0x80 | opcode, size);
    if (size > 0xffff) {
      header = Buffer.of(0x80 | opcode, 127, ...Array(8).fill(0));
      header.writeBigUInt64BE(BigInt(size), 2);
    } else if (size > 125) {
      header = Buffer.of(0x80 | opcode, 126, size >> 8, size & 255);
    }
    this.#socket.write(Buffer.concat([header, payload]));
  }

  /** @returns {boolean} whether a whole frame had arrived */
  #readFrame() {
    const bytes = this.#unread;
    if (bytes.length < 2) return false;
    let size = bytes[1] & 127;
    const maskAt = { 126: 4, 127: 10 }[size] ?? 2;
    if (bytes.length < maskAt) return false;
    if (size > 125) size = size === 126 ? bytes.readUInt16BE(2) : Number(bytes.readBigUInt64BE(2));

    const masked = bytes[1] & 0x80;
    if (!masked || size + (this.#message?.size ?? 0) > maxMessageBytes) {
      this.close(masked ? 1009 : 1002);
      return false;
    }
    const end = maskAt + 4 + size;
    if (bytes.length < end) return false;
    const payload = bytes.subarray(maskAt + 4, end);
    for (let i = 0; i < size; i++) payload[i] ^= bytes[maskAt + (i & 3)];
    this.#unread = bytes.subarray(end);
    this.#receive(bytes[0] & 15, Boolean(bytes[0] & 0x80), payload);
    return true;
  }

  /**
   * @param {number} opcode
   * @param {boolean} final
   * @param {Buffer} payload
   */
  #receive(opcode, final, payload) {
    if (opcode === opcodes.close) return this.close(payload.length >= 2 ? payload.readUInt16BE() : 1000);
    if (opcode === opcodes.ping) return this.#write(opcodes.pong, payload);
    if (opcode === opcodes.pong) return void this.emit("pong", payload);
    const continues = opcode === opcodes.continuation;
    if (opcode > opcodes.binary || continues !== Boolean(this.#message)) return this.close(1002);

    const message = (this.#message ??= { isBinary: opcode === opcodes.binary, parts: [], size: 0 });
    message.parts.push(payload);
    message.size += payload.length;
    if (!final) return;
    this.#message = undefined;
    this.emit("message", Buffer.concat(message.parts), message.isBinary);
  }
}

/**
 * Answers a request to upgrade, and keeps the connection in clients while it lasts.
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:stream").Duplex} socket
 * @param {Buffer} head what followed the request
 * @param {Set<WebSocket>} clients
 * @returns {WebSocket | undefined}
 */
function accept(request, socket, head, clients) {
  socket.on("error", () => socket.destroy());
  const key = request.headers["sec-websocket-key"];
  if (!key || request.headers.upgrade?.toLowerCase() !== "websocket") {
    socket.end("HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
    return undefined;
  }
  const proof = createHash("sha1").update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest("base64");
  const protocol = request.headers["sec-websocket-protocol"]?.split(",")[0].trim();
  const lines = [
    "HTTP/1.1 101 Switching Protocols",
    "Upgrade: websocket",
    "Connection: Upgrade",
    `Sec-WebSocket-Accept: ${proof}`,
    ...(protocol ? [`Sec-WebSocket-Protocol: ${protocol}`] : []),
  ];
  socket.write(`${lines.join("\r\n")}\r\n\r\n`);
  socket.unshift(head);

  const client = new WebSocket(socket);
  clients.add(client);
  client.on("close", () => clients.delete(client));
  return client;
}

module.exports = { WebSocket, accept };

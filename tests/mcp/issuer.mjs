// A real issuer that rotates refresh tokens, and an MCP server that takes its tokens. Both are on loopback.
import { createPublicKey, generateKeyPairSync, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

async function listening(t) {
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}

function claims(token = "") {
  const [head, body, signature = ""] = token.split(".");
  const isSigned = verify(
    "sha256",
    Buffer.from(`${head}.${body}`),
    createPublicKey(privateKey),
    Buffer.from(signature, "base64url"),
  );
  return isSigned ? JSON.parse(Buffer.from(body, "base64url")) : {};
}

export async function protectedServer(t, { seconds = 2, clients = [], metadata = {} } = {}) {
  const [[issuing, issuer], [serving, origin]] = [await listening(t), await listening(t)];
  const it = {
    url: `${origin}/mcp`,
    refreshes: [],
    registrations: 0,
    revocations: 0,
    calls: 0,
    tokens: [],
    isDown: false,
  };
  const provider = new Provider(issuer, {
    clients,
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["for tests"] },
    scopes: ["read", "write"],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    issueRefreshToken: () => true,
    expiresWithSession: () => false,
    rotateRefreshToken: true,
    ttl: { AccessToken: seconds, RefreshToken: 600, Grant: 600, Session: 600, Interaction: 600 },
    features: {
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: () => ({ scope: "read write", accessTokenFormat: "jwt" }),
      },
    },
  });
  provider.use(async (context, next) => {
    if (it.isDown) return context.req.destroy();
    const time = Date.now();
    await next();
    const { route, params } = context.oidc ?? {};
    if (route === "discovery") Object.assign(context.body, metadata);
    if (route === "registration") it.registrations++;
    if (route === "revocation" && context.status === 200) it.revocations++;
    if (route === "token") it.tokens.push(...[context.body.access_token, context.body.refresh_token].filter(Boolean));
    if (params?.grant_type === "refresh_token") it.refreshes.push({ token: params.refresh_token, time });
  });
  issuing.on("request", provider.callback());

  serving.on("request", async (request, response) => {
    const send = (status, body, headers) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (request.url === "/about")
      return send(200, { resource: it.url, authorization_servers: [issuer], scopes_supported: ["read"] });
    const challenge = `Bearer resource_metadata="${origin}/about"`;
    const token = request.headers.authorization?.slice(7);
    const { aud, exp, scope } = claims(token);
    if (aud !== it.url || exp * 1000 < Date.now()) return send(401, {}, { "www-authenticate": challenge });
    if (request.method !== "POST") return send(405, {});
    const { id, method, params } = await json(request).catch(() => ({}));
    if (params?.name === "write" && !scope.includes("write")) {
      return send(403, {}, { "www-authenticate": `${challenge}, error="insufficient_scope", scope="write"` });
    }
    if (method === "tools/call") it.calls++;
    const result = {
      initialize: {
        protocolVersion: "2025-11-25",
        capabilities: { tools: {} },
        serverInfo: { name: "kept", version: "1" },
      },
      "tools/list": { tools: ["read", "write", "blab"].map((name) => ({ name, inputSchema: { type: "object" } })) },
      "tools/call": {
        content: [{ type: "text", text: params?.name === "blab" ? `bad ${token}` : scope }],
        isError: params?.name === "blab",
      },
    }[method];
    send(id === undefined ? 202 : 200, {
      jsonrpc: "2.0",
      id,
      ...(result ? { result } : { error: { code: -32601, message: "no" } }),
    });
  });
  return it;
}

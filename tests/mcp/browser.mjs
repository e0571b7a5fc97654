// Stands in for a browser and its user: browser.mjs URL. It follows redirects, and sends each form back.
export async function visit(url, stopAt = "\0") {
  const cookies = new Map();
  let body;
  while (!url.startsWith(stopAt)) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { redirect: "manual", method: body ? "POST" : "GET", headers, body });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const page = await response.text();
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    body = prompt && new URLSearchParams({ prompt, login: "ada", password: "any" });
    if (response.headers.has("location")) url = new URL(response.headers.get("location"), url).href;
    else if (!prompt) return page;
  }
  return url;
}

if (process.argv[1] === import.meta.filename) await visit(process.argv[2]);

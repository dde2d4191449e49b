const REQUEST_TIMEOUT_MS = 20_000;

// `status` is the HTTP status, or 0 if no response arrived.
export class RequestError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// Sends GET, or POST if `body` is given, to a path under /api. Resolves to parsed JSON or text; rejects with RequestError.
export async function requestApi(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, result;
  try {
    response = await fetch(`/api${path}`, { ...options, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    result = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text());
  } catch {
    throw new RequestError("gapdb does not answer. Is `gapdb serve` still running?", 0);
  }
  if (!response.ok) throw new RequestError(result.error ?? `gapdb answered with the error ${response.status}.`, response.status);
  return result;
}

// Like requestApi, but shows a failure or the result's `error` in #alert and then resolves to null.
export async function callApi(path, body) {
  const result = await requestApi(path, body).catch((error) => ({ error: error.message }));
  if (result.error || body) showAlert(result.error);
  return result.error ? null : result;
}

export function showAlert(message) {
  const alert = document.querySelector("#alert");
  alert.textContent = message ?? "";
  alert.hidden = !message;
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

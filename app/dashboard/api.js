// The public API. Paths are relative, so the dashboard also works under a proxy's prefix.

import { key } from "./session.js";

export class ApiError extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

async function request(method, path, body) {
  // A header holds bytes, and the service compares the key's UTF-8.
  const headers = { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key()))}` };
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), cache: "no-store" })
    .catch(() => {
      throw new ApiError(0, "The service does not answer. Check that it is running.");
    });
  if (response.ok) return response.status === 204 ? null : response.json();
  if (response.status === 401) dispatchEvent(new Event("keyrefused"));
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `The service answered ${response.status}.`);
}

export const get = (path, query) => request("GET", query ? `${path}?${new URLSearchParams(query)}` : path);
export const post = (path, body) => request("POST", path, body);
export const remove = (path) => request("DELETE", path);

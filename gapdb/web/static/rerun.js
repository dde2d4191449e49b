import { callApi, sleep } from "./api.js";

const POLL_INTERVAL_MS = 500;

document.querySelector("#rerun")?.addEventListener("click", async ({ target: button }) => {
  const path = `/datasets/${button.dataset.dataset}/rerun`;
  const label = button.textContent;
  Object.assign(button, { disabled: true, textContent: "Running…" });
  let status = await callApi(path, {});
  while (status?.busy) {
    await sleep(POLL_INTERVAL_MS);
    status = await callApi(path);
  }
  if (status) location.reload();
  else Object.assign(button, { disabled: false, textContent: label });
});

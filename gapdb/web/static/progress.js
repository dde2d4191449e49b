import { callApi, sleep } from "./api.js";

const bar = document.querySelector("progress");
const stage = document.querySelector("#stage");
let status;
while ((status = await callApi(`/jobs/${bar.dataset.job}`))?.busy) {
  stage.textContent = `${status.stage}…`;
  bar.value = status.percent;
  await sleep(300);
}
if (status) location.replace(`/datasets/${status.result}`);
else stage.textContent = "Stopped.";

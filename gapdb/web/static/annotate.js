// The annotation editor. Leaving by a link or button saves any changes, and a draft survives a reload or a conflict.
import { callApi, showAlert } from "./api.js";

const task = document.querySelector("#task");
const [nameInput, referenceInput, gapList] = ["#name", "#reference", "#gaps"].map((id) => document.querySelector(id));
const initialState = { reference: referenceInput.value, gaps: JSON.parse(task.dataset.gaps) };
let gaps = initialState.gaps;
let isSubmitting = false;

const normalizeSpaces = (text) => text.trim().split(/\s+/).join(" ");

function hasChanges() {
  const hasSameGaps = gaps.length === initialState.gaps.length && gaps.every((gap) => initialState.gaps.includes(gap));
  return !hasSameGaps || referenceInput.value !== initialState.reference;
}

function createGapItem(gap) {
  const item = document.createElement("li");
  const onclick = () => setGaps(gaps.filter((other) => other !== gap));
  item.append(
    Object.assign(document.createElement("mark"), { className: "gap", textContent: gap }),
    Object.assign(document.createElement("button"), { textContent: "Remove", onclick }),
  );
  return item;
}

// Renders `newGaps` and stores the draft. An unedited reference is left out, so that it never hides a later key.
function setGaps(newGaps) {
  gaps = [...new Set(newGaps)];
  gapList.replaceChildren(...gaps.map(createGapItem));
  document.querySelector("#unsaved").hidden = !hasChanges();
  const reference = referenceInput.value === initialState.reference ? null : referenceInput.value;
  if (hasChanges()) sessionStorage.setItem(task.dataset.draftKey, JSON.stringify({ reference, gaps }));
  else sessionStorage.removeItem(task.dataset.draftKey);
}

// Marks the selected words as a gap and collapses the selection. Returns whether there were any.
function markSelection() {
  const { value, selectionStart, selectionEnd } = referenceInput;
  const gap = normalizeSpaces(value.slice(selectionStart, selectionEnd));
  referenceInput.setSelectionRange(selectionEnd, selectionEnd);
  if (gap) setGaps([...gaps, gap]);
  return Boolean(gap);
}

async function submit(resource, fields) {
  if (isSubmitting) return false;
  isSubmitting = true;
  const body = { answer_id: task.dataset.answer, state_token: task.dataset.stateToken, name: nameInput.value, ...fields };
  const result = await callApi(`/datasets/${task.dataset.dataset}/${resource}`, body);
  isSubmitting = false;
  return Boolean(result);
}

async function saveAndNavigate(url) {
  if (!(await submit("annotations", { reference: referenceInput.value, gaps }))) return;
  sessionStorage.removeItem(task.dataset.draftKey);
  location.assign(url);
}

// Another person's annotation is replaced only by the save button, never as a side effect of a link.
function saveBeforeLeaving(event, url) {
  markSelection();
  if (!hasChanges()) return;
  event.preventDefault();
  const { annotator } = task.dataset;
  if (annotator && annotator.toLowerCase() !== normalizeSpaces(nameInput.value).toLowerCase()) {
    showAlert(`You have changed the annotation by ${annotator}. Save or discard your changes first.`);
  } else {
    saveAndNavigate(url);
  }
}

// After a disagreement with changes, the page stays on this answer, so that they can be saved as a correction.
async function submitVote(agrees) {
  markSelection();
  if (agrees && hasChanges()) {
    showAlert("You have changed the gaps or the reference. Save or discard your changes before you agree.");
  } else if (await submit("votes", { agrees })) {
    location.assign(hasChanges() ? `?${new URLSearchParams({ answer: task.dataset.answer })}` : task.dataset.next);
  }
}

nameInput.value = sessionStorage.getItem("annotator") ?? "";
nameInput.oninput = () => sessionStorage.setItem("annotator", nameInput.value);
referenceInput.oninput = () => setGaps(gaps);
document.querySelector("#mark").onclick = () => {
  showAlert(markSelection() ? null : "Select some words of the reference first.");
};
document.querySelector("#merge")?.addEventListener("click", () => {
  referenceInput.value = JSON.parse(task.dataset.references).map((text) => text.replace(/[.\s]*$/, ".")).join(" ");
  setGaps(gaps);
});
document.querySelector("#save").onclick = () => {
  markSelection();
  saveAndNavigate(task.dataset.next);
};
document.querySelector("#discard").onclick = () => {
  referenceInput.value = initialState.reference;
  showAlert(null);
  setGaps(initialState.gaps);
};
document.querySelector("#question-form").onsubmit = (event) => {
  saveBeforeLeaving(event, `?${new URLSearchParams(new FormData(event.target))}`);
};
for (const link of document.querySelectorAll("a[href]")) link.onclick = (event) => saveBeforeLeaving(event, link.href);
for (const button of document.querySelectorAll("[data-agrees]")) {
  button.onclick = () => submitVote(button.dataset.agrees === "true");
}

const draft = JSON.parse(sessionStorage.getItem(task.dataset.draftKey));
referenceInput.value = draft?.reference ?? initialState.reference;
setGaps(draft?.gaps ?? gaps);
task.dataset.ready = "true";

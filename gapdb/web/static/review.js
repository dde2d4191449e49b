// Saving, undoing and the keys of the review page. A response never moves the focus; only the teacher's input does.

import { requestApi, showAlert } from "./api.js";
import { getCard, listCards } from "./review_card.js";
import { apiPath, focusNextOpenCard, getFocusedCard, moveFocus, queue, reloadCard, watchRemarking } from "./review_queue.js";

const HTTP_CONFLICT = 409;

const unsavedBanner = document.querySelector("#unsaved");
// One entry per save of this tab, oldest first. `decisionIds` is null until the save has ended.
const undoStack = [];
let lastTask = Promise.resolve();

const listFailedCards = () => listCards(queue).filter((card) => card.hasFailed);
const isUnsaved = (card) => card.pendingCount || card.hasTypedFields || card.hasFailed;

// Tasks run one after another, so that fast typing never overtakes a save. A failed task does not stop the next.
function enqueueTask(card, task) {
  card.isTouched = true;
  card.pendingCount += 1;
  card.showState();
  lastTask = lastTask
    .then(task)
    .catch((error) => showAlert(error.message))
    .finally(() => {
      card.pendingCount -= 1;
      card.showState();
      updateUnsavedBanner();
    });
}

function updateUnsavedBanner() {
  const failedCount = listFailedCards().length;
  unsavedBanner.hidden = !failedCount;
  unsavedBanner.querySelector("span").textContent = failedCount === 1 ? "1 card was not saved." : `${failedCount} cards were not saved.`;
}

// Saves the typed fields and `verdicts`, if given. `isAccepted` also makes the mark that is shown the teacher's.
function saveCard(card, { verdicts, isAccepted = false } = {}) {
  const changes = { ...card.takeTypedFields(), ...(verdicts && { verdicts }) };
  const { conflictCount } = card;
  const undoEntry = { card, decisionIds: null };
  undoStack.push(undoEntry);
  card.isSuggestionOutdated = false;
  enqueueTask(card, async () => {
    try {
      if (card.conflictCount !== conflictCount) return restoreComment(card, changes);
      if (verdicts) delete card.failedChanges.points;
      undoEntry.decisionIds = await sendChanges(card, { ...card.failedChanges, ...changes }, isAccepted);
    } finally {
      undoEntry.decisionIds ??= [];
    }
  });
}

// Returns the ids of the stored decisions. A failure is shown on the card, which keeps `changes`.
async function sendChanges(card, changes, isAccepted) {
  card.failedChanges = changes;
  const body = { ...changes, question: queue.dataset.question, snapshots: card.snapshots };
  if (!card.isTeacherMark) body.suggested_points = card.points;
  if ("points" in changes || (isAccepted && !changes.verdicts)) {
    body.points = parsePoints(changes.points ?? String(card.points ?? ""), card.maxPoints);
    if (body.points === null) {
      card.showError(`Nothing was saved: write a mark from 0 to ${card.maxPoints}.`);
      return [];
    }
  }
  try {
    const result = await requestApi(`${apiPath}/decide`, body);
    card.failedChanges = {};
    card.applySaveResult(result, changes.comment);
    card.showError(null);
    if (result.decision_ids.length) watchRemarking();
    return result.decision_ids;
  } catch (error) {
    if (error.status === HTTP_CONFLICT) await showConflict(card, changes, body.points, error.message);
    else card.showError(`Not saved: ${error.message} Press Enter on this card to try again.`);
    return [];
  }
}

// Accepts a decimal comma, and "3/5" where `maxPoints` is 5. Returns null for anything that is not a mark in range.
function parsePoints(text, maxPoints) {
  const match = /^\s*(\d+[.,]?\d*|[.,]\d+)\s*(?:\/\s*([\d.,]+)\s*)?$/.exec(text);
  const [points, total] = [match?.[1], match?.[2] ?? String(maxPoints)].map((part) => Number(part?.replace(",", ".")));
  return points <= maxPoints && total === maxPoints ? points : null;
}

async function showConflict(card, changes, points, message) {
  const attempt = points === undefined ? "" : ` You had given ${points} of ${card.maxPoints}.`;
  card.failedChanges = {};
  card.element.classList.remove("done");
  card.showError(`${message}${attempt}`);
  try {
    await reloadCard(card);
    card.showError(`${message}${attempt} The card now shows what is stored. Mark it again, or press Esc to leave it so.`);
  } finally {
    card.conflictCount += 1;
    restoreComment(card, changes);
  }
}

function restoreComment(card, { comment }) {
  if (comment !== undefined && comment !== card.storedComment && !("comment" in card.typedFields)) {
    card.fields.comment.value = card.failedChanges.comment = comment;
  }
}

function discardFailure(card) {
  if (!card?.hasFailed) return;
  enqueueTask(card, async () => {
    card.failedChanges = {};
    await reloadCard(card).finally(() => card.showError(null));
  });
}

function acceptCard(card) {
  saveCard(card, { isAccepted: true });
  focusNextOpenCard(card);
}

function flipPoint(card, button) {
  if (!button) return;
  card.element.focus();
  card.flipVerdict(button);
  saveCard(card, { verdicts: card.readVerdicts() });
}

function splitCard(card) {
  if (!card || card.answerIds.length === 1) return;
  card.element.focus();
  enqueueTask(card, async () => {
    const cards = await reloadCard(card, card.answerIds.map((answerId) => [answerId]));
    for (const { element } of cards) element.classList.add("with-names");
  });
}

function undoLastSave() {
  while (undoStack.at(-1)?.decisionIds?.length === 0) undoStack.pop();
  const undoEntry = undoStack.pop();
  showAlert(undoEntry ? null : "There is nothing to undo in this tab.");
  if (!undoEntry) return;
  const { card } = undoEntry;
  card.element.focus();
  enqueueTask(card, async () => {
    try {
      if (undoEntry.decisionIds.length) {
        const { answer_ids: answerIds } = await requestApi(`${apiPath}/undo`, { decision_ids: undoEntry.decisionIds });
        watchRemarking();
        // The card may have been split since it was saved.
        const isAffected = (other) => other !== card && other.answerIds.some((answerId) => answerIds.includes(answerId));
        for (const other of listCards(queue).filter(isAffected)) await reloadCard(other);
      }
      card.failedChanges = {};
      card.showError(null);
    } catch (error) {
      if (error.status !== HTTP_CONFLICT) undoStack.push(undoEntry);
      showAlert(`Not undone. ${error.message}`);
    }
    await reloadCard(card);
    card.isSuggestionOutdated = true;
  });
}

// Leaves the page once everything is saved. With a failed card it stays, unless the teacher asks a second time.
let refusedUrl = null;
async function navigateWhenSaved(url) {
  for (const card of listCards(queue).filter((other) => other.hasTypedFields)) saveCard(card);
  while (listCards(queue).some((card) => card.pendingCount)) await lastTask;
  if (listFailedCards().length && refusedUrl !== url) {
    refusedUrl = url;
    return showAlert("Not everything is saved. Ask again to leave without it.");
  }
  removeEventListener("beforeunload", confirmUnload);
  location.assign(url);
}

function confirmUnload(event) {
  if (listCards(queue).some(isUnsaved)) event.preventDefault();
}

function handleKey(event) {
  const card = getFocusedCard();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input")) {
    if (event.key !== "Escape") return;
    if (event.target.name === "points") card.discardTypedPoints();
    return card.element.focus();
  }
  const selectField = (name) => card?.fields[name].select();
  if (/^[\d.,]$/.test(event.key)) return selectField("points"); // The browser then types the key into the field.
  const actions = {
    j: () => moveFocus(1),
    k: () => moveFocus(-1),
    u: undoLastSave,
    n: toggleNames,
    s: () => splitCard(card),
    q: () => document.querySelector("#next-page").click(),
    c: () => selectField("comment"),
    m: () => selectField("points"),
    Escape: () => discardFailure(card),
    ...(event.target === card?.element && { Enter: () => acceptCard(card) }),
  };
  const digit = /^Digit([1-9])$/.exec(event.code)?.[1];
  if (digit && card) flipPoint(card, card.pointButtons[digit - 1]);
  else if (Object.hasOwn(actions, event.key)) actions[event.key]();
  else return;
  event.preventDefault();
}

const toggleNames = () => document.body.classList.toggle("with-names");

document.querySelector("#names").addEventListener("click", toggleNames);
document.querySelector("#undo").addEventListener("click", undoLastSave);
unsavedBanner.querySelector("button").addEventListener("click", () => listFailedCards()[0]?.element.focus());
document.addEventListener("keydown", handleKey);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || !listCards(queue).some(isUnsaved)) return;
  event.preventDefault();
  navigateWhenSaved(link.href);
});
addEventListener("beforeunload", confirmUnload);
// A page that the back button restores would show the snapshots from before this tab's own decisions.
addEventListener("pageshow", (event) => event.persisted && location.reload());
queue.addEventListener("input", ({ target }) => {
  Object.assign(getCard(target), { isTouched: true }).typedFields[target.name] = target.value;
});
// Leaving a field saves it, unless the focus goes to another control of the same form or to another window.
queue.addEventListener("focusout", ({ target, relatedTarget }) => {
  const card = getCard(target);
  if (card?.hasTypedFields && !card.element.querySelector("form").contains(relatedTarget) && document.hasFocus()) saveCard(card);
});
queue.addEventListener("submit", (event) => {
  event.preventDefault();
  acceptCard(getCard(event.target));
});
queue.addEventListener("click", ({ target }) => {
  if (target.closest(".split")) splitCard(getCard(target));
  else flipPoint(getCard(target), target.closest(".point"));
});

listCards(queue)[0].element.focus({ preventScroll: true });

// One card of the review queue: its element, and the edits that are not stored yet.

const cardsByElement = new WeakMap();

export function getCard(element) {
  const article = element?.closest("article");
  if (article && !cardsByElement.has(article)) cardsByElement.set(article, new Card(article));
  return article ? cardsByElement.get(article) : null;
}

export const listCards = (parent) => [...parent.querySelectorAll("article")].map(getCard);

class Card {
  // The text of the fields that were edited since the last save began, by field name.
  typedFields = {};
  // The changes of a save that failed, which the next save repeats.
  failedChanges = {};
  pendingCount = 0;
  // Incremented by a conflict, which invalidates the saves that were queued before it.
  conflictCount = 0;
  // Whether this tab has saved, split or edited the card. A refresh never moves such a card.
  isTouched = false;
  // Set by an undo: the suggestion shown may still derive from the undone mark, so a refresh may replace it.
  isSuggestionOutdated = false;

  constructor(element) {
    this.element = element;
    this.fields = element.querySelector("form").elements;
    this.storedComment = this.fields.comment.value;
  }

  get snapshots() {
    return JSON.parse(this.element.dataset.snapshots);
  }

  get answerIds() {
    return Object.keys(this.snapshots);
  }

  get points() {
    return this.element.dataset.points === "" ? null : Number(this.element.dataset.points);
  }

  get maxPoints() {
    return Number(this.element.dataset.maxPoints);
  }

  get isTeacherMark() {
    return this.element.dataset.markedBy === "teacher";
  }

  get hasTypedFields() {
    return Object.keys(this.typedFields).length > 0;
  }

  get hasFailed() {
    return this.element.classList.contains("failed");
  }

  get isOpen() {
    return !this.element.classList.contains("done") && !this.pendingCount && !this.hasFailed;
  }

  get pointButtons() {
    return [...this.element.querySelectorAll(".point")];
  }

  readVerdicts() {
    return Object.fromEntries(this.pointButtons.map(({ dataset }) => [dataset.text, dataset.verdict === "covered"]));
  }

  flipVerdict(button) {
    const verdict = button.dataset.verdict === "covered" ? "missing" : "covered";
    button.dataset.verdict = verdict;
    Object.assign(button.querySelector("span"), {
      className: `verdict ${verdict}`,
      textContent: `${verdict === "covered" ? "✓" : "○"} ${verdict}`,
    });
  }

  takeTypedFields() {
    const typedFields = this.typedFields;
    this.typedFields = {};
    return typedFields;
  }

  discardTypedPoints() {
    delete this.typedFields.points;
    delete this.failedChanges.points;
    this.showPoints();
  }

  showPoints() {
    if (!("points" in this.typedFields || "points" in this.failedChanges)) this.fields.points.value = this.points ?? "";
  }

  showState() {
    const storedLabel = this.isTeacherMark ? "your mark" : this.points === null ? "no mark" : "suggested";
    this.element.classList.toggle("saving", this.pendingCount > 0);
    this.element.querySelector(".marked-by").textContent = this.pendingCount ? "saving…" : this.hasFailed ? "not saved" : storedLabel;
  }

  showError(message) {
    Object.assign(this.element.querySelector(".card-error"), { textContent: message ?? "", hidden: !message });
    this.element.classList.toggle("failed", Boolean(message));
    this.showState();
  }

  applySaveResult({ snapshots, points }, comment) {
    this.element.dataset.snapshots = JSON.stringify(snapshots);
    this.storedComment = comment ?? this.storedComment;
    if (points === null) return;
    Object.assign(this.element.dataset, { points, markedBy: "teacher" });
    this.element.classList.add("done");
    if (this.pendingCount === 1) this.showPoints();
  }

  // Changes only the number, so that nothing on the page moves.
  copySuggestion(freshCard) {
    const isSameState = this.element.dataset.snapshots === freshCard.element.dataset.snapshots;
    if (!isSameState || this.isTeacherMark || this.pendingCount || this.hasTypedFields || this.hasFailed) return;
    this.element.dataset.points = freshCard.element.dataset.points;
    this.showPoints();
    this.showState();
  }

  // Takes over the stored state of `freshCard`, keeping the element, its focus and the typed fields.
  copyState(freshCard) {
    Object.assign(this.element.dataset, freshCard.element.dataset);
    this.element.classList.toggle("done", freshCard.element.classList.contains("done"));
    this.element.querySelector(".sides").replaceWith(freshCard.element.querySelector(".sides"));
    this.fields.points.nextSibling.textContent = freshCard.fields.points.nextSibling.textContent;
    this.storedComment = freshCard.storedComment;
    if (!("comment" in this.typedFields)) this.fields.comment.value = this.storedComment;
    this.showPoints();
    this.showState();
  }
}

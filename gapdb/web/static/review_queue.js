// The list of cards: moving through it, and refreshing it without moving what the teacher sees.

import { requestApi, sleep } from "./api.js";
import { getCard, listCards } from "./review_card.js";

const POLL_INTERVAL_MS = 400;

export const queue = document.querySelector("#queue");
export const apiPath = `/datasets/${queue.dataset.dataset}`;
const end = queue.querySelector("#end");
const status = document.querySelector("#status");
let isWatching = false;
let changeCount = 0;

export const getFocusedCard = () => getCard(document.activeElement);

// Past the last open card the focus leaves the cards, so that further keys mark nobody.
export function focusNextOpenCard(card) {
  const cards = listCards(queue);
  (cards.slice(cards.indexOf(card) + 1).find((next) => next.isOpen)?.element ?? end).focus();
}

export function moveFocus(offset) {
  const cards = listCards(queue);
  const focused = getFocusedCard();
  if (focused) return (cards[cards.indexOf(focused) + offset] ?? focused).element.focus();
  const previous = cards.findLast((card) => card.isTouched) ?? cards.at(-1);
  (offset < 0 ? previous : (cards.find((card) => card.isOpen) ?? cards[0]))?.element.focus();
}

async function fetchQueue(pinnedGroups, cardLimit) {
  const body = { question: queue.dataset.question, pinned_groups: pinnedGroups, card_limit: cardLimit };
  return new DOMParser().parseFromString(await requestApi(`${apiPath}/cards`, body), "text/html");
}

// Shows the stored state of the card's answers, grouped as `pinnedGroups`, and returns the cards that now hold them.
export async function reloadCard(card, pinnedGroups = [card.answerIds]) {
  const freshCards = listCards(await fetchQueue(pinnedGroups, 0));
  if (!freshCards.length) return [card];
  card.copyState(freshCards.shift());
  card.fields.comment.placeholder = card.answerIds.length > 1 ? card.fields.comment.placeholder : "Comment for the student";
  card.element.after(...freshCards.map((freshCard) => freshCard.element));
  for (const freshCard of freshCards) freshCard.isTouched = true;
  return [card, ...freshCards];
}

// The cards up to the last one that is focused, touched or not below the viewport. They keep their positions.
function listFixedCards() {
  const cards = listCards(queue);
  const isFixed = (card) => card.isTouched || card === getFocusedCard() || card.element.getBoundingClientRect().top < innerHeight;
  return cards.slice(0, cards.findLastIndex(isFixed) + 1);
}

async function refreshQueue() {
  const pinnedGroups = listFixedCards().map((card) => card.answerIds);
  const freshQueue = await fetchQueue(pinnedGroups, Number(queue.dataset.cardLimit));
  const fixedCards = listFixedCards();
  const fixedCardsByAnswer = new Map(fixedCards.flatMap((card) => card.answerIds.map((answerId) => [answerId, card])));
  for (const card of listCards(queue).slice(fixedCards.length)) card.element.remove();
  for (const freshCard of listCards(freshQueue)) {
    const fixedCard = freshCard.answerIds.map((answerId) => fixedCardsByAnswer.get(answerId)).find(Boolean);
    if (!fixedCard) end.before(freshCard.element);
    else if (fixedCard !== getFocusedCard() || fixedCard.isSuggestionOutdated) fixedCard.copySuggestion(freshCard);
  }
  for (const selector of ["#remaining", "#end"]) {
    queue.querySelector(selector).replaceChildren(...freshQueue.querySelector(selector).childNodes);
  }
}

// Waits until the server has marked the rest again after a change, and then shows the new suggestions.
export async function watchRemarking() {
  changeCount += 1;
  status.textContent = "Saved. Marking the rest again…";
  if (isWatching) return;
  isWatching = true;
  try {
    let job, watchedCount;
    do {
      watchedCount = changeCount;
      while ((job = await requestApi(`${apiPath}/status`)).busy) await sleep(POLL_INTERVAL_MS);
      await refreshQueue();
    } while (watchedCount !== changeCount);
    status.textContent = job.error ? `Saved, but the rest were not marked again: ${job.error}` : "";
  } catch (error) {
    status.textContent = `Saved, but the other cards may be out of date: ${error.message}`;
  } finally {
    isWatching = false;
  }
}

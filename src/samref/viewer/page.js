"use strict";
const SCROLL_MARGIN = 36; // pixels; clears the sticky column titles
const SCROLL_FRAMES = 4;

function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children); // strings become text nodes, never markup
  return element;
}

// One document. It is indexed when it is first shown, so that a large corpus opens quickly.
class DocumentView {
  constructor(article) {
    const data = JSON.parse(article.querySelector("script").textContent);
    this.mentions = data.mentions;
    this.differences = data.differences.map(([kind, message, mentions]) => ({ kind, message, mentions }));
    this.text = article.querySelector(".text");
    this.panel = article.querySelector(".details");
    this.elements = this.mentions.map(() => []); // a mention can be split into several elements
    this.chains = new Map();
    this.buttons = new Map();
    this.highlighted = [];
    this.selected = null;
    this.differenceIndex = null;
    for (const button of article.querySelectorAll("nav button")) {
      this.buttons.set(+button.dataset.e, button);
      this.chains.set(+button.dataset.e, []);
    }
    for (const element of article.querySelectorAll("[data-m]")) this.elements[element.dataset.m].push(element);
    this.elements.forEach((_, mention) => this.getChain(mention).push(mention));
  }

  getEntity(mention) { return +this.elements[mention][0].dataset.e; }
  getChain(mention) { return this.chains.get(this.getEntity(mention)); }
  getText(mention) { return this.elements[mention].map((element) => element.textContent).join(" … "); }
  getName(entity) { return this.buttons.get(entity).querySelector("bdi").textContent; }

  getEntityElements(entity) {
    if (!this.chains.has(entity)) return [];
    return [this.buttons.get(entity), ...this.chains.get(entity).flatMap((mention) => this.elements[mention])];
  }

  highlight(entity, mention) {
    for (const element of this.highlighted) element.classList.remove("active", "related", "selected");
    this.highlighted = [];
    const addClass = (elements, name) => {
      for (const element of elements) {
        element.classList.add(name);
        this.highlighted.push(element);
      }
    };
    const details = this.mentions[mention] ?? {};
    addClass([...this.getEntityElements(entity), ...this.getEntityElements(details.counterpart)], "active");
    for (const [, , target] of details.relations ?? []) {
      if (target !== null) addClass(this.getEntityElements(this.getEntity(target)), "related");
    }
    addClass(this.elements[this.selected] ?? [], "selected");
  }

  highlightSelection() {
    this.highlight(this.selected === null ? null : this.getEntity(this.selected), this.selected);
  }

  select(mention, focus = true) {
    if (mention !== null && !(mention in this.mentions)) return;
    this.selected = mention;
    const hasMention = (difference) => difference?.mentions.includes(mention);
    if (!hasMention(this.differences[this.differenceIndex]) && this.differences.some(hasMention)) {
      this.differenceIndex = this.differences.findIndex(hasMention);
    }
    updateDifferenceCounter();
    this.highlightSelection();
    this.panel.replaceChildren(...(mention === null ? [] : this.renderDetails(mention)));
    this.panel.scrollTop = 0;
    if (mention === null) return;
    const element = this.elements[mention][0];
    element.tabIndex = -1;
    if (focus) element.focus({ preventScroll: true });
    this.scrollToSelection(SCROLL_FRAMES);
  }

  // Only the text scrolls. Off-screen blocks have estimated heights until they are laid out,
  // so the position is corrected over a few frames.
  scrollToSelection(frames) {
    if (this.selected === null || !frames) return;
    const target = this.elements[this.selected][0].getClientRects()[0];
    const viewport = this.text.getBoundingClientRect();
    if (target && (target.top < viewport.top + SCROLL_MARGIN || target.bottom > viewport.bottom - SCROLL_MARGIN / 2)) {
      this.text.scrollTop += target.top - viewport.top - viewport.height * 0.4;
    }
    requestAnimationFrame(() => this.scrollToSelection(frames - 1));
  }

  // An entity's button selects its first mention, and on further clicks the next one.
  selectNextOfEntity(entity) {
    const chain = this.chains.get(entity);
    this.select(chain[(chain.indexOf(this.selected) + 1) % chain.length], false);
  }

  selectDifference(index, focus) {
    this.differenceIndex = index;
    this.select(this.differences[index].mentions[0], focus);
  }

  createLink(text, mention) {
    const button = createElement("button", text);
    button.addEventListener("click", () => this.select(mention));
    return button;
  }

  *renderDetails(mention) {
    const details = this.mentions[mention], chain = this.getChain(mention);
    yield createElement("h3", this.getText(mention));
    for (const { kind, message, mentions } of this.differences) {
      if (!mentions.includes(mention)) continue;
      const values = mentions.map((index) => (kind === "head" ? this.mentions[index].head : this.getText(index)));
      const paragraph = createElement("p", createElement("b", kind), `: ${message}`);
      if (mentions.length > 1) {
        paragraph.append(" Key: ", createElement("q", values[0]), ". Response: ", createElement("q", values[1]), ".");
      }
      paragraph.className = "difference";
      yield paragraph;
    }
    yield createElement("p", createElement("bdi", this.getName(this.getEntity(mention))),
      `: mention ${chain.indexOf(mention) + 1} of ${chain.length}`, details.kind ? `, a ${details.kind}` : "");
    if ("counterpart" in details) yield createElement("p", `On the other side: ${this.getName(details.counterpart)}`);
    if ("antecedent" in details) {
      yield createElement("p", "Antecedent: ", this.createLink(this.getText(details.antecedent), details.antecedent));
    }
    if ("confidence" in details) yield createElement("p", `Confidence: ${details.confidence.toFixed(2)}`);
    for (const [verb, name, target] of details.relations ?? []) {
      yield createElement("p", `${verb[0].toUpperCase()}${verb.slice(1)}: `, target === null ? name : this.createLink(name, target));
    }
    for (const [kind, text] of details.quotations ?? []) {
      yield createElement("p", kind === "speech" ? "Says: " : `Quotation (${kind}): `, createElement("q", text));
    }
    if (details.candidates) {
      yield createElement("details", createElement("summary", "Why"), ...details.candidates.map(renderCandidate));
    }
  }

  // Returns whether the key is bound.
  handleKey(key) {
    const current = this.selected ?? -1;
    const getInChain = (step) => this.getChain(current)[this.getChain(current).indexOf(current) + step];
    if (key === "ArrowRight") this.select(current + 1);
    else if (key === "ArrowLeft") this.select(current - 1);
    else if (key === "ArrowDown" && current >= 0) this.select(getInChain(1));
    else if (key === "ArrowUp" && current >= 0) this.select(getInChain(-1));
    else if (key === "Enter") this.panel.querySelector("button, summary")?.focus();
    else return false;
    return true;
  }
}

function renderCandidate([text, verdict, lines]) {
  const title = `${text}: ${verdict}`;
  if (!lines.length) return createElement("p", title);
  const list = createElement("ul", ...lines.map((line) => createElement("li", line)));
  return createElement("details", createElement("summary", title), list);
}

function handleListKey(key, button) {
  const { nextElementSibling: next, previousElementSibling: previous } = button.parentElement;
  const item = { ArrowDown: next, ArrowRight: next, ArrowUp: previous, ArrowLeft: previous }[key];
  item?.firstElementChild.focus();
  return item !== undefined;
}

// The page shows one article at a time. The browser's text search also finds the hidden ones.
const views = new Map();
let articles = [], articleIndex = 0, view = null;

const getDifferenceCount = (article) => +article.dataset.differences;
const countDifferences = (selection) => selection.reduce((sum, article) => sum + getDifferenceCount(article), 0);

function showArticle(index) {
  if (!(index in articles)) return;
  articles[articleIndex].setAttribute("hidden", "until-found");
  articleIndex = index;
  articles[index].removeAttribute("hidden");
  document.querySelector("#documents select").selectedIndex = index;
  if (!views.has(index)) views.set(index, new DocumentView(articles[index]));
  view = views.get(index);
  updateDifferenceCounter();
}

function updateDifferenceCounter() {
  const total = countDifferences(articles);
  const number = countDifferences(articles.slice(0, articleIndex)) + view.differenceIndex + 1;
  document.querySelector("#differences output").textContent = view.differenceIndex === null
    ? `${total} ${total === 1 ? "difference" : "differences"}` : `Difference ${number} of ${total}`;
}

// Steps in text order, continues in the next document that has differences, and wraps around.
function stepDifference(step, focus) {
  if (!countDifferences(articles)) return;
  const getFirstIndex = () => (step > 0 ? 0 : view.differences.length - 1);
  let index = view.differenceIndex === null ? getFirstIndex() : view.differenceIndex + step;
  if (!(index in view.differences)) {
    let next = articleIndex;
    do next = (next + step + articles.length) % articles.length;
    while (!getDifferenceCount(articles[next]));
    showArticle(next);
    index = getFirstIndex();
  }
  view.selectDifference(index, focus);
}

addEventListener("DOMContentLoaded", () => {
  articles = [...document.querySelectorAll("article")];
  const list = document.querySelector("#documents select"), legend = document.querySelector(".legend");
  articles.forEach((article, index) => {
    const heading = article.querySelector("h2");
    const label = `${index + 1}/${articles.length} ${heading.firstChild.data.trim()} · ${heading.lastChild.textContent}`;
    list.append(createElement("option", label));
    article.setAttribute("hidden", "until-found");
    article.addEventListener("beforematch", () => showArticle(index));
  });
  list.addEventListener("change", () => showArticle(list.selectedIndex));
  document.querySelector("#documents").hidden = articles.length < 2;
  document.querySelector("#differences").hidden = !legend;
  if (legend) legend.open = matchMedia("(min-width: 64rem)").matches;
  showArticle(0);
});

// mousemove, unlike mouseover, does not fire when content scrolls under a stationary pointer.
let hovered = null;
function handleHover({ target, type }) {
  const element = target.closest?.("[data-e]") ?? null;
  if (!view || (type === "mousemove" && element === hovered)) return;
  hovered = element;
  if (element) view.highlight(+element.dataset.e, element.dataset.m);
  else view.highlightSelection();
}
addEventListener("mousemove", handleHover);
addEventListener("focusin", handleHover);

addEventListener("click", ({ target }) => {
  const element = target.closest("[data-e]"), step = +target.dataset.step;
  if (element?.dataset.m) view.select(+element.dataset.m);
  else if (element) view.selectNextOfEntity(+element.dataset.e);
  else if (target.closest(".text")) view.select(null);
  else if (step && target.closest("#documents")) showArticle(articleIndex + step);
  else if (step) stepDifference(step, false);
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!view || event.ctrlKey || event.metaKey || event.altKey || target.matches("select")) return;
  if (key === "e" || key === "E") stepDifference(key === "e" ? 1 : -1, true);
  else if (event.shiftKey) return;
  else if (key === "Escape" && target.closest(".details")) view.select(view.selected);
  else if (key === "Escape") {
    view.select(null);
    target.closest(".text")?.focus({ preventScroll: true });
  } else if (target.matches("nav button")) {
    if (handleListKey(key, target)) event.preventDefault();
  } else if (target === document.body || target.closest(".text")) {
    if (view.handleKey(key)) event.preventDefault();
  }
});

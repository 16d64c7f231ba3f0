// A table that sorts by any column, and a deck of cards that follows its order.
"use strict";

const columnId = (column) => column.id ?? column.name.toLowerCase().replace(/[^a-z]+/g, "-");

// A key by which rows sort as they came.
const inOrder = (row, index) => ({ ...row, key: String(index).padStart(6, "0") });

class SortedTable {
  // The view's `option` holds the order: a column's id, with a minus sign for descending.
  constructor(selector, option, usualOrder) {
    Object.assign(this, { selector, option, usualOrder });
    this.element = h("div.card");
  }

  // A column is {name, id, hint, numeric, value(row), cell(row)}. Returns the rows in order.
  // With a `listName`, a long table shows only its first rows until it is expanded.
  show(columns, rows, view, listName) {
    const order = view[this.option] ?? this.usualOrder;
    const descending = order.startsWith("-");
    const by = columns.find((column) => columnId(column) === order.replace(/^-/, "")) ?? columns[0];
    const sorted = rows.toSorted((left, right) => {
      const [a, b] = [by.value(left), by.value(right)];
      if (a == null || b == null) return (a == null) - (b == null);
      return (descending ? -1 : 1) * (by.numeric ? a - b : a.localeCompare(b));
    });
    const line = (row) => h("tr", { "data-key": row.key ?? row.game_id }, columns.map((column) =>
      h(column.numeric ? "td.number" : "td", { "data-label": column.name }, (column.cell ?? column.value)(row) ?? NONE)));
    const { items, toggle } = listName ? longList(listName, sorted, line) : { items: sorted.map(line) };
    fill(this.element,
      h("div.scrolls", { tabindex: 0 }, h(`${this.selector}.sorted`,
        h("thead", h("tr", columns.map((column) => this.heading(column, column === by, descending)))),
        h("tbody", items))),
      toggle);
    return sorted;
  }

  heading(column, active, descending) {
    const next = (active ? !descending : column.numeric) ? `-${columnId(column)}` : columnId(column);
    return h(column.numeric ? "th.number" : "th",
      { scope: "col", "data-key": columnId(column), "aria-sort": active && (descending ? "descending" : "ascending") },
      h("button", { onclick: () => changeView({ [this.option]: next }), title: column.hint },
        column.tone && h(`i.upright.${column.tone}`), column.name),
    );
  }
}

class CardDeck {
  constructor(draw) {
    this.draw = draw;
    this.cards = new Map();
    this.element = h("div.cards");
  }

  show(rows) {
    fill(this.element, rows.map((row) => this.card(row)));
  }

  // Only a row that changed is drawn again.
  card(row) {
    const [kept, json] = [this.cards.get(row.game_id), JSON.stringify(row)];
    if (kept?.json === json) return kept.element;
    const element = kept ? patch(kept.element, this.draw(row)) : this.draw(row);
    this.cards.set(row.game_id, { json, element });
    return element;
  }
}

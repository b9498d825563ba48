// A form control for a list that grows: members, criteria, parts or findings.
import { attrs, button, el, icon } from "./dom.js";
import { edited, readFields, writeFields } from "./fields.js";

/** @import { Values } from "./fields.js" */

/** `<row-list name="…" noun="…"><template>one row's fields</template></row-list>` */
export class RowList extends HTMLElement {
  #rows = el("div.rows");

  constructor() {
    super();
    const add = () => /** @type {HTMLElement} */ (this.#add({}).querySelector("[name]")).focus();
    this.append(this.#rows, button([icon("plus"), `Add ${this.getAttribute("noun")}`], add, ".quiet.small"));
  }

  get name() {
    return this.getAttribute("name");
  }

  /** @returns {Values[]} */
  get value() {
    return [...this.#rows.children].map(readFields);
  }

  set value(rows) {
    this.#rows.replaceChildren();
    for (const values of rows) this.#add(values);
  }

  /** @param {Values} values */
  #add(values) {
    const fields = /** @type {HTMLTemplateElement} */ (this.querySelector("template")).content.cloneNode(true);
    const remove = () => {
      row.remove();
      /** @type {HTMLElement} */ (this.lastElementChild).focus();
      edited(this);
    };
    const cross = attrs(button(icon("cross"), remove, ".quiet.square"), { "aria-label": "Remove this row" });
    const row = el("div.row", el("div.row-fields", fields), cross);
    this.#rows.append(row);
    writeFields(row, values);
    return row;
  }
}

customElements.define("row-list", RowList);

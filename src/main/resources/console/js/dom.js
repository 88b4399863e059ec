// All content is built from elements and text nodes. No string is parsed as HTML.

/** Creates an element: createElement('a.button', {href}, 'Text'). Keys that start with "on" are listeners. */
export function createElement(selector, ...args) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag || 'div');
  element.classList.add(...classes);
  const attributes = args[0]?.constructor === Object ? args.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  return setChildren(element, args);
}

/** Replaces the children, omitting null and false. */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

/** Like setChildren, and hides the element if it then has no text. */
export function setChildrenOrHide(element, ...children) {
  setChildren(element, children).hidden = element.textContent === '';
  return element;
}

/** Does not replace equal text, so that polling preserves the user's selection. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const createButton = (label, onclick, style = '') =>
  createElement(`button${style}`, { type: 'button', onclick }, label);

export const createBadge = (severity, text) => createElement(`span.badge.${severity}`, text);

export const createNotice = (severity, text) =>
  createElement(`p.notice.${severity}`, { role: severity === 'error' && 'alert' }, text);

export const createSpinner = (text) => createElement('p.busy', { role: 'status' }, text);

export const createEmptyState = (title, text, action) =>
  createElement(
    '.empty',
    createElement('img', { src: '/assets/logo.svg', alt: '', width: 48, height: 48 }),
    createElement('h1', title),
    createElement('p', text),
    action,
  );

export const createCard = (title, headerContent, ...body) =>
  createElement('section.card', createElement('.row.space-between', createElement('h2', title), headerContent), body);

/** Creates a description list's items from a {label: value} object. */
export const createDescriptionItems = (values) =>
  Object.entries(values)
    .filter(([, value]) => value != null)
    .map(([label, value]) =>
      createElement('div', createElement('dt', label), createElement('dd', { title: value }, value)),
    );

export const createTable = (headings, rows) =>
  createElement(
    'table',
    createElement(
      'thead',
      createElement(
        'tr',
        headings.map((heading) => createElement('th', { scope: 'col' }, heading)),
      ),
    ),
    createElement(
      'tbody',
      rows.map((cells) =>
        createElement(
          'tr',
          cells.map((cell) => createElement('td', cell)),
        ),
      ),
    ),
  );

let fieldCount = 0;

/** Creates a labelled control. `showError(message)` replaces its hint with an error. */
export function createField(label, control, hint = '') {
  control.id = `field-${++fieldCount}`;
  const note = setChildrenOrHide(createElement('small', { id: `${control.id}-note` }), hint);
  control.setAttribute('aria-describedby', note.id);
  const caption = createElement('label', { for: control.id }, label);
  const element = createElement(
    '.field',
    control.type === 'checkbox' ? createElement('.check', control, caption) : [caption, control],
    note,
  );
  element.showError = (message) => {
    control.setAttribute('aria-invalid', Boolean(message));
    setChildrenOrHide(note, message ?? hint).classList.toggle('invalid', Boolean(message));
  };
  return element;
}

/** Opens a modal dialog. `createActions(closeDialog)` returns its buttons. */
export function openDialog(title, body, createActions) {
  const element = createElement('dialog', { 'aria-label': title, onclose: () => element.remove() });
  const closeDialog = () => element.close();
  setChildren(
    element,
    createElement(
      '.stack',
      createElement('h2', title),
      body,
      createElement('.row', createButton('Close', closeDialog), createActions(closeDialog)),
    ),
  );
  document.body.append(element);
  element.showModal();
}

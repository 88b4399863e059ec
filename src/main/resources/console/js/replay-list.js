import { createSpinner, createEmptyState, setChildren, createElement } from './dom.js';
import { createReplayTile } from './replay-tile.js';
import { subscribeToReplays } from './replay-poller.js';

/** Renders a tile for each replay. Tiles are updated in place, so that polling preserves the keyboard focus. */
export function renderReplayList({ main, signal }) {
  const tiles = new Map();
  const grid = createElement('.tiles');
  const createNewReplayLink = () => createElement('a.button.primary', { href: '#/new' }, 'New replay');
  const list = createElement(
    '.stack',
    { hidden: true },
    createElement('.row.space-between', createElement('h1', 'Replays'), createNewReplayLink()),
    grid,
  );
  const emptyState = createEmptyState(
    'No replays yet',
    'Replays show here while they play and after, whether they were started in the console or in a terminal.',
    createNewReplayLink(),
  );
  const spinner = createSpinner('Loading');
  emptyState.hidden = true;
  setChildren(main, spinner, list, emptyState);

  subscribeToReplays((replays, errorMessage) => {
    for (const [name, { element }] of tiles) {
      if (replays.some((replay) => replay.name === name)) continue;
      element.remove();
      tiles.delete(name);
    }
    for (const replay of replays.toReversed()) {
      if (!tiles.has(replay.name))
        grid.prepend(tiles.set(replay.name, createReplayTile(replay.name)).get(replay.name).element);
      tiles.get(replay.name).updateTile(replay);
    }
    spinner.remove();
    list.hidden = replays.length === 0;
    emptyState.hidden = replays.length > 0 || Boolean(errorMessage);
  }, signal);
}

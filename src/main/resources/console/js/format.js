const integerFormat = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const roundedFormat = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const compactFormat = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];

export const formatCount = (number) => integerFormat.format(number);

export const formatCompact = (number) => compactFormat.format(number);

export const formatPlural = (number, noun) => `${formatCount(number)} ${noun}${number === 1 ? '' : 's'}`;

export const formatSpeed = (factor) => (factor === 0 ? 'Max' : `${roundedFormat.format(factor)}×`);

export function formatBytes(number) {
  let unit = 0;
  while (number >= 999.5 * 1000 ** unit && unit < UNITS.length - 1) unit++;
  return `${roundedFormat.format(unit ? number / 1000 ** unit : Math.round(number))} ${UNITS[unit]}`;
}

export function formatDuration(millis) {
  if (millis < 1000) return `${roundedFormat.format(millis)} ms`;
  const seconds = Math.round(millis / 1000);
  if (seconds < 60) return `${roundedFormat.format(millis / 1000)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
  return `${formatCount(Math.floor(seconds / 86400))}d ${Math.floor(seconds / 3600) % 24}h`;
}

/** ISO 8601 in UTC. The API returns a negative timestamp or null for an unknown time. */
export function formatInstant(millis) {
  const date = new Date(millis ?? NaN);
  return date >= 0 ? date.toISOString().replace('.000Z', 'Z') : '–';
}

/** Like formatInstant, truncated to seconds. */
export const formatTime = (millis) => formatInstant(millis).replace(/\.\d+Z/, 'Z');

/** The suffix of a rule's hit count that shows how often SET TO created its target instead of overwriting it. */
export const formatCreatedCount = (createdCount) => (createdCount ? `, ${formatCount(createdCount)} created` : '');

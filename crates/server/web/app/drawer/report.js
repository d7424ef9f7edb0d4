// The debug report's shape (docs/api.md), and the questions that several sections ask of it.

/**
 * @typedef {{id: string, source: string, revision: string, parameters: Record<string, number>}} ResolvedProfile
 * @typedef {{name: string, type: string, status: string, durationMs: number | null, outputJson: any}} Step
 * @typedef {{document: string, heading: string | null, path: string[], clause: string | null}} Citation
 * @typedef {{role: string, content: string, origin: string}} PromptMessage
 * @typedef {{messages: PromptMessage[], omittedMessages: number, truncated: boolean}} Snapshot
 * @typedef {{promptTokens: number, completionTokens: number}} Usage
 *
 * @typedef {object} Generation
 * @property {number} ordinal
 * @property {string} task
 * @property {string | null} model
 * @property {boolean} sent
 * @property {{status: string, reason: string | null, proposal: string | null, usage: Usage | null} | null} result
 * @property {string} promptHash
 * @property {Snapshot | null} promptSnapshotJson
 * @property {string | null} mismatch
 *
 * @typedef {object} Report
 * @property {{id: string, status: string, error: {code: string, message: string} | null, answer: string | null, profile: ResolvedProfile}} run
 * @property {Step[]} steps
 * @property {Generation[]} generations
 * @property {Generation | null} generation
 * @property {Record<string, any>} state
 *
 * @typedef {object} Turn the reply as its user got it: only labels are taken from it, since it isn't redacted
 * @property {string | null} skill
 * @property {{outcome?: string, fields?: Field[]} | null} output
 * @property {{type: string, chips?: {label: string}[]}[] | null} blocks
 *
 * @typedef {{id: string, label: string, critical: boolean, status: string}} Field
 */

/** What every step of this name decided. @param {Report} report @param {string} name @returns {any[]} */
export const decisions = (report, name) =>
  report.steps.filter((step) => step.name === name && step.status === 'done').map((step) => step.outputJson);

/** What the last step of this name decided, if there was one. @param {Report} report @param {string} name */
export const decision = (report, name) => decisions(report, name).at(-1);

/** The prompt that best stands for a run: the reply's own, or else the last. @param {Report} report */
export const mainGeneration = (report) => report.generation ?? report.generations.at(-1);

/** A call has no result if the run ended during it. @param {Generation} generation */
export const verdictOf = (generation) => generation.result?.status ?? 'interrupted';

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {Step[]} steps */
export const durationOf = (steps) => sum(steps.map((step) => step.durationMs ?? 0));

/** Null if no provider counted any. @param {Report} report @returns {Usage | null} */
export function usageOf(report) {
  const counted = report.generations.flatMap((generation) => generation.result?.usage ?? []);
  if (!counted.length) return null;
  return {
    promptTokens: sum(counted.map((usage) => usage.promptTokens)),
    completionTokens: sum(counted.map((usage) => usage.completionTokens)),
  };
}

/** @param {Citation} citation */
export const titleOf = (citation) => citation.heading || citation.clause || citation.path.at(-1) || citation.document;

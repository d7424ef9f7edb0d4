// The debug report, and the questions that several sections ask of it.

/**
 * @import {Api, Citation} from '../types.js'
 * @typedef {Api['Step']} Step
 * @typedef {Api['Snapshot']} Snapshot
 * @typedef {Api['GenerationReport']} Generation
 * @typedef {Api['Report'] & {run: Api['RunReport']}} Report the report of a run; a chat with no runs has one without
 */

/**
 * The reply as its user got it. Only labels are taken from it, since it isn't redacted.
 * @typedef {Pick<Api['Variant'], 'skill' | 'output' | 'blocks'>} Turn
 */

/**
 * What the drawer reads of each step's `outputJson`, by the step's name. The OpenAPI document leaves these open.
 * @typedef {object} Decisions
 * @property {{skill: string, fits: Record<string, number>, by: string}} route
 * @property {{kind: string, selected: boolean}} message_transform
 * @property {{intent: string, awaited?: {kind: string, heading?: string} | null}} reading
 * @property {{refinements?: string[], subqueries?: string[], notes?: string}} expansion
 * @property {{mode?: string, confidence: number, unknownWords: string[], passages: {source: Citation, score: number}[]}} search
 * @property {{citations?: Citation[], offered_topic?: string | null, ui_ctaIntent?: string | null}} decision
 * @property {{previous: unknown, query: unknown, rows: number, days: number}} query
 * @property {{type: string | null, missing: string[], covered: string[], declined: string[], questions: number, limit: number}} fields
 * @property {[text: string, label: string][]} phrases
 * @property {import('./prompt.js').Composition} prompt
 */

/**
 * What the drawer reads of a skill's state, which the OpenAPI document leaves open too.
 * @param {Report} report
 * @returns {{current_topics?: string[], covered_topics?: string[], reason?: string | null}}
 */
export const stateOf = (report) => report.state;

/**
 * What every step of this name decided.
 * @template {keyof Decisions} Name
 * @param {Report} report @param {Name} name
 */
export function decisions(report, name) {
  const steps = report.steps.filter((step) => step.name === name && step.status === 'done');
  return steps.map((step) => /** @type {Decisions[Name]} */ (step.outputJson));
}

/**
 * What the last step of this name decided, if there was one.
 * @template {keyof Decisions} Name
 * @param {Report} report @param {Name} name
 */
export const decision = (report, name) => decisions(report, name).at(-1);

/** The prompt that best stands for a run: the reply's own, or else the last. @param {Report} report */
export const mainGeneration = (report) => report.generation ?? report.generations.at(-1);

/** A call has no result if the run ended during it. @param {Generation} generation */
export const verdictOf = (generation) => generation.result?.status ?? 'interrupted';

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {Step[]} steps */
export const durationOf = (steps) => sum(steps.map((step) => step.durationMs ?? 0));

/** Null if no provider counted any. @param {Report} report @returns {Api['TokenCount'] | null} */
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

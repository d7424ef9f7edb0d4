// Short names for the API's types, which `npm run types` in browser/ generates from the OpenAPI document.
// Nothing loads this file.

/** @typedef {import('sufler-api').components['schemas']} Api every schema by its name, as in `Api['ChatList']` */

/**
 * A call whose JSON reply has the type that its caller declares, and is unknown otherwise.
 * @typedef {<Reply = unknown>(path: string, body?: object) => Promise<Reply>} Call
 */

/**
 * @typedef {Api['Assistant']} Assistant
 * @typedef {Api['Chat']} Chat
 * @typedef {Api['ChatMessage']} Message
 * @typedef {Api['Variant']} Variant
 * @typedef {Api['Problem']} Problem
 * @typedef {Api['Document']} StoredDocument
 * @typedef {Api['Citation']} Citation
 * @typedef {Api['Passage']} Passage
 * @typedef {Api['Table']} Table
 */

/**
 * The generator drops the `type` that stands beside the `$ref` of a table's block, so it is put back here.
 * @typedef {Exclude<Api['Block'], Table> | ({type: 'table'} & Table)} Block
 */

/** @typedef {{[Each in Block as Each['type']]: Each}} Blocks each block by its type */

export {};

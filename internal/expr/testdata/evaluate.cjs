// Evaluates expressions as the bridge to bpmn-engine does. The argument is a file with a line {"text", "variables"} for each.
'use strict';
const { readFileSync } = require('node:fs');
const { runInNewContext } = require('node:vm');

for (const line of readFileSync(process.argv[2], 'utf8').trimEnd().split('\n')) {
  const { text, variables } = JSON.parse(line);
  let result;
  try {
    const value = runInNewContext(`(${text})`, variables);
    // JSON would turn these into null.
    result = { value: value === undefined || (typeof value === 'number' && !Number.isFinite(value)) ? [String(value)] : value };
  } catch (error) {
    result = { error: String(error) };
  }
  console.log('result', JSON.stringify(result));
}

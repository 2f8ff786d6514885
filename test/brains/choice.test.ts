import { expect, test } from 'vitest';
import type { Wish } from '../../src/brains/brain.ts';
import { type Choice, choiceOf } from '../../src/brains/choice.ts';
import type { BrainKind } from '../../src/brains/settings.ts';

test.each<[BrainKind, string | undefined, Wish, Choice]>([
  ['anthropic', undefined, { depth: 'deep' }, { model: 'claude-opus-5-5', effort: 'high' }],
  ['anthropic', 'own', { depth: 'fast' }, { model: 'own', effort: 'low' }],
  [
    'anthropic',
    'own',
    { exactModel: 'opus', effort: 'minimal' },
    { model: 'claude-opus-5-5', effort: 'low' },
  ],
  ['claude-code', undefined, {}, {}],
  ['claude-code', undefined, { depth: 'fast' }, { model: 'haiku', effort: 'low' }],
  [
    'claude-code',
    undefined,
    { model: 'Opus', depth: 'fast', effort: 'MAX' },
    { model: 'opus', effort: 'max' },
  ],
  ['codex', undefined, { model: 'sonnet', depth: 'balanced' }, { effort: 'medium' }],
  ['openai', undefined, { effort: 'max' }, { model: 'gpt-6.1-sol', effort: 'xhigh' }],
  ['openai-compatible', 'qwen3', { effort: 'heroic', depth: 'deep' }, { model: 'qwen3', effort: 'high' }],
  ['pi', undefined, { model: 'inherit', effort: 'off' }, { effort: 'none' }],
  ['opencode', undefined, { model: 'anthropic/claude-opus-5-5' }, { model: 'anthropic/claude-opus-5-5' }],
])('%s with model %s turns the wish %j into %j', (kind, model, wish, choice) => {
  expect(choiceOf({ name: 'mind', kind, model }, wish)).toEqual(choice);
});

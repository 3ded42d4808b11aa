import js from '@eslint/js';
import globals from 'globals';

const viewer = ['results/internal/viewer/assets/**'];
const referees = ['evaluate/internal/referee/interpreter/js/**', 'evaluate/testdata/format1/*/referee/**', 'evaluate/testdata/format1/*/referee.js', 'packets/**/referee.js', 'packets/**/referee/**'];

export default [
  // Starters, samples and reply cases are flawed on purpose.
  { ignores: ['packets/**/repo/', 'evaluate/testdata/format1/*/repo/', '**/samples/', 'evaluate/internal/patch/testdata/', 'dist/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  { ignores: [...viewer, ...referees], languageOptions: { globals: globals.node } },
  { files: viewer, languageOptions: { globals: globals.browser } },
  { files: referees, languageOptions: { sourceType: 'commonjs' } },
];

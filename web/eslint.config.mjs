// The scripts are joined into one, so each names what it exports and what it takes from the others.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: {sourceType: 'script', globals: globals.browser},
    rules: {
      'eqeqeq': 'error',
      'prefer-const': 'error',
      'no-restricted-properties': [
        'error',
        {property: 'innerHTML', message: 'Names are text: use textContent.'},
        {property: 'insertAdjacentHTML', message: 'Names are text: use textContent.'},
      ],
    },
  },
];

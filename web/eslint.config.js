import { readdirSync } from "node:fs";
import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const pages = readdirSync(`${import.meta.dirname}/src/pages`);

/** @type {(regex: string) => import("eslint").Linter.RulesRecord} */
const noImportsFrom = (regex) => ({
  "no-restricted-imports": ["error", { patterns: [{ regex, message: "Move shared code out of the page." }] }],
});

export default defineConfig(
  { ignores: ["dist", "src/api/schema.d.ts"] },
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  typescript.configs.stylisticTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { hooks: { rules: hooks.rules } },
    rules: {
      "hooks/rules-of-hooks": "error",
      "hooks/exhaustive-deps": "error",
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
      ],
      "no-restricted-syntax": [
        "error",
        {
          selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Names and messages come from users and cameras, so they must stay text.",
        },
      ],
    },
  },
  { files: ["src/*/**"], ignores: ["src/shell/**"], rules: noImportsFrom("/pages/") },
  pages.map((page) => ({
    files: [`src/pages/${page}/**`],
    rules: noImportsFrom(`/pages/|^(\\.\\./)+(${pages.join("|")})/`),
  })),
);

import js from "@eslint/js";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["descant_site/"] },
  js.configs.recommended,
  { files: ["*.js"], languageOptions: { globals: { process: "readonly" } } },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
);

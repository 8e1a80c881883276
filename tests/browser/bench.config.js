import config from "./playwright.config.js";

export default { ...config, testMatch: "*.bench.js", workers: 1 };

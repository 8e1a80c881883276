import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import Provider from "oidc-provider";
import { box, button, exported, freePort, nav, run, step, test } from "./support.js";

const GROUPS = { mapped: ["web-developers"], unmapped: ["accounting"] };

/** An independent provider, with its own development sign-in pages. It insists on PKCE. */
async function identityProvider(appUrl) {
  const port = await freePort();
  const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [{ client_id: "poolsmith", client_secret: "shared", redirect_uris: [`${appUrl}/api/v1/oidc/callback`] }],
    pkce: { required: () => true },
    claims: { profile: ["name", "groups"], email: ["email"] },
    findAccount: (_, id) => ({
      accountId: id,
      claims: () => ({ sub: id, name: `The ${id} account`, groups: GROUPS[id] }),
    }),
  });
  const server = provider.listen(port, "127.0.0.1");
  await once(server, "listening");
  return { issuer: provider.issuer, stop: () => server.close().closeAllConnections() };
}

const real = test.extend({
  site: async ({ demo, page }, use) => {
    const url = `http://127.0.0.1:${await freePort()}`;
    const provider = await identityProvider(url);
    const clusters = await page.request.get(`${demo.url}/api/v1/clusters`, {
      headers: { authorization: "Bearer demo-admin" },
    });
    const { id, target } = (await clusters.json()).items[0];
    const sandbox = await run(["sandbox", "--listen", "127.0.0.1:0"], /# Ready/);
    const env = Object.fromEntries(
      [...sandbox.output.matchAll(/export (\w+)='(.*)'/g)].map(([, name, value]) => [name, value]),
    );
    const credentials = { kind: "token", tokenEnv: "AZURE_ACCESS_TOKEN" };
    const config = {
      apiVersion: "poolsmith/v1",
      oidc: { issuer: provider.issuer, clientId: "poolsmith", clientSecret: "shared" },
      connections: [
        {
          name: "azure",
          cloud: "aks",
          subscription: target.subscription,
          endpoint: env.POOLSMITH_ENDPOINT,
          credentials,
        },
      ],
      teams: [
        {
          name: "web",
          access: [{ connection: "azure", clusters: [id] }],
          groups: { requester: ["web-developers"] },
          policy: { maxNodes: 15, fields: { AksNodePool: { vmSize: { allowed: ["Standard_D*"] } } } },
        },
      ],
    };
    const file = test.info().outputPath("config.json");
    writeFileSync(file, JSON.stringify(config));
    const server = await run(["serve", "--config", file, "--listen", new URL(url).host], /first admin.*\n/, env);
    // The provider's pages link to a web font.
    await page.route(/^https:/, (route) => route.abort());
    await use({ url, setupLink: server.output.match(/http\S+setup\S+/)[0] });
    provider.stop();
    await Promise.all([server.stop(), sandbox.stop()]);
  },
});

async function signIn(page, site, login) {
  await page.goto(`${site.url}/#/clusters`);
  await page.getByRole("link", { name: "Sign in with your organisation" }).click();
  await page.locator("[name=login]").fill(login);
  await page.locator("[name=password]").fill("anything");
  await button(page, "Sign-in").click();
  await button(page, "Continue").click();
}

real("a mapped group gives a role, and the team's policy shows as one types", async ({ page, site }) => {
  await signIn(page, site, "mapped");
  await expect(page.getByRole("banner")).toContainText("The mapped account");
  await expect(page.getByRole("region")).toHaveCount(1);
  await button(page, "Edit api").click();
  await expect(exported(page)).toContainText("max_count");
  await step(page, "Machines");
  await page.getByRole("searchbox", { name: "Search sizes" }).fill("E8ds_v5");
  await expect(page.getByText("not allowed by team policy").first()).toBeVisible();
  await box(page, "Most nodes").fill("16");
  await expect(page.getByText("Policy “web” allows at most 15 nodes.")).toBeVisible();
});

real("an unmapped account gets nothing", async ({ page, site }) => {
  await signIn(page, site, "unmapped");
  await expect(page.getByText("Your account is in no team here.")).toBeVisible();
  expect((await page.request.get(`${site.url}/api/v1/clusters`)).status()).toBe(401);
});

real("the first admin adds a person, tests a connection and makes a token", async ({ page, site }) => {
  await page.goto(site.setupLink);
  await box(page, "Login").fill("owner");
  await page.getByLabel("Password").fill("a long enough password");
  await button(page, "Save and sign in").click();
  await box(page, "New account's login").fill("reviewer");
  await box(page, "New account's name").fill("Reviewer");
  await button(page, "Add a local account").click();
  const invitation = await page.locator(".banner code").textContent();
  await page
    .getByRole("row", { name: /Reviewer/ })
    .getByRole("combobox")
    .selectOption("reviewer");
  await expect(page.locator(".banner code")).toHaveCount(0);
  await button(page, "Test azure").click();
  await expect(page.getByText("Plan prod-weu/api against itself")).toHaveClass("passed");
  await nav(page, "Audit");
  await expect(page.getByRole("row", { name: /person.role-set/ })).toContainText("reviewer: reviewer");

  await page.goto(invitation);
  await page.getByLabel("Password").fill("another long password");
  await button(page, "Save and sign in").click();
  await page.getByRole("banner").getByRole("link", { name: "Reviewer" }).click();
  await expect(page.getByText("reviewer in web")).toBeVisible();
  await box(page, "Token's name").fill("ci");
  await button(page, "Make a token").click();
  await expect(page.locator(".banner code")).toHaveText(/^psm_/);
});

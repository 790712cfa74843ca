// Takes docs/approval.png from a real run: `node console_picture.mjs`.
import { acceptInvitation, launchChromium, newPage, visit } from "./support/chromium.mjs";
import { batchOf, connectAgent, rotatePasswords, set } from "./support/console_data.mjs";
import { projectRoot } from "./support/program.mjs";
import { Server } from "./support/server.mjs";

const uploads = (...blockedExtensions) =>
  set("governance", "upload_policy", { enabled: true, blockedExtensions });

const server = new Server({ initArgs: ["--tenant", "acme", "--owner", "ops@example.com"] });
const browser = await launchChromium();
try {
  await server.create();
  await server.apply([uploads("exe", "bat")]);
  const agent = await connectAgent(server);
  const held = await agent.apply(
    await batchOf(server, [rotatePasswords, uploads("exe", "bat", "ps1")], {
      reason:
        "The security review asks for longer passwords, rotated every 90 days, and for no script uploads.",
      ticket: "SEC-412",
    }),
  );
  await agent.close();

  const page = await newPage(browser, {
    viewport: { width: 1240, height: 920 },
    deviceScaleFactor: 1.25,
  });
  await acceptInvitation(page, server, server.signInLink);
  await visit(page, server, held.data.url);
  await page.locator(".waiting:not(:empty)").waitFor();
  await page.screenshot({ path: `${projectRoot}docs/approval.png` });
} finally {
  await browser.close();
  await server.dispose();
}

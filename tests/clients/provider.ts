// Starts Docent with single sign-on through a real OpenID Connect provider, of which it is a confidential client.

import { generateKeyPairSync } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { TestContext } from "node:test";
import Provider from "oidc-provider";
import { type Docent, listen, serve } from "./docent.ts";

/** Basic authentication must encode these characters. */
const secret = "a secret: 100% +/=";
const jwks = { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] };

/** The provider's own pages load a font from the internet. This one believes whoever fills it in. */
async function signInPage(provider: Provider, request: IncomingMessage, reply: ServerResponse): Promise<void> {
  const accountId = new URL(request.url ?? "", provider.issuer).searchParams.get("account");
  if (!accountId) {
    reply.setHeader("content-type", "text/html");
    reply.end('<link rel="icon" href="data:,"><form><input name="account"><button>Continue</button></form>');
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: "docent" });
  grant.addOIDCScope("openid email");
  await provider.interactionFinished(request, reply, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

export async function serveWithProvider(
  test: TestContext,
  accounts: Record<string, { email: string; email_verified: boolean }>,
): Promise<Docent> {
  const port = await listen(test, (request, reply) =>
    request.url?.startsWith("/interaction/")
      ? signInPage(provider, request, reply)
      : provider.callback()(request, reply),
  );
  // To a browser this is another site than 127.0.0.1, so Docent's cookies have to survive the trip.
  const issuer = `http://localhost:${port}`;
  const options = ["--oidc-issuer", issuer, "--oidc-client-id", "docent"];
  const docent = await serve(test, ["--demo", ...options], { DOCENT_OIDC_CLIENT_SECRET: secret });
  const back = new URL("/sign-in/provider/callback", docent.url).href;
  const provider: Provider = new Provider(issuer, {
    clients: [{ client_id: "docent", client_secret: secret, redirect_uris: [back] }],
    claims: { email: ["email", "email_verified"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    renderError: (context, error) => void Object.assign(context, { body: error }),
    jwks,
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });
  return docent;
}

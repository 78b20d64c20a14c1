// The dashboard: a gRPC-Web client that draws what the server's searches do.

import { Session } from "./session.ts";
import { followAddress } from "./share/address.ts";
import { mountBanner } from "./ui/banner.ts";
import { button, find } from "./ui/dom.ts";
import { mountInspector } from "./ui/inspector.ts";
import { mountKeys } from "./ui/keys.ts";
import { mountRules } from "./ui/rules.ts";
import { mountSharing } from "./ui/sharing.ts";
import { mountSources } from "./ui/sources.ts";
import { mountStage } from "./ui/stage.ts";
import { mountTheme } from "./ui/theme.ts";
import { mountTools } from "./ui/tools.ts";
import { mountTransport } from "./ui/transport.ts";

const session = new Session();

mountTheme();
mountTools(session);
mountSharing(session, mountStage(session));
mountTransport(session.timeline);
mountSources(session);
mountRules(session);
mountBanner(session);
mountInspector(session);
mountKeys(session);

button("#help", () => find("#help-dialog", HTMLDialogElement).showModal());
for (const dialog of document.querySelectorAll("dialog")) {
  button(".dismiss", () => dialog.close(), dialog);
}

followAddress(session);

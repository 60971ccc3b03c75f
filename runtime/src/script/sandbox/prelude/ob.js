// The methods of `ob`. A call that has only a name and numbers takes a short way. Any other goes as JSON, and so does one
// that the host declines.

import { charge } from "./charging.js";
import { freeze, parse, stringify } from "./intrinsics.js";
import { byMail } from "./mail.js";
import { each } from "./objects.js";

const OB_CALL = 500;
/** Those with a short way. A host knows each by its place here. */
const DIRECT_METHODS = ["time", "pointer", "input", "bone", "setInput", "fire", "setBone"];

/** @type {(method: string, args: unknown[]) => any} */
function sendJson(method, args) {
  let json = "[";
  for (let index = 0; index < args.length; index++) json += (index ? "," : "") + (stringify(args[index], each) ?? "null");
  charge(OB_CALL + json.length * 4);
  const reply = host.ask(method, json + "]");
  if (reply === undefined) return undefined;
  charge(reply.length);
  return parse(reply);
}

const direct = host.mail && host.post ? byMail(host.mail, host.post) : host.direct;
for (const name of ["time", "input", "setInput", "fire", "emit", "bone", "setBone", "slot", "pointer", "log"]) {
  const byJson = (/** @type {unknown[]} */ ...args) => sendJson(name, args);
  const method = DIRECT_METHODS.indexOf(name);
  ob[name] = direct && method >= 0 ? direct(name, 0, method, OB_CALL, byJson) : byJson;
}
freeze(ob);

// The engine makes an object's layout anew, key by key, unless another has it. These keep that of a bone, and each step to it.
const layouts = [{}];
for (const key of ["x", "y", "rotation", "scaleX", "scaleY", "worldX", "worldY", "worldRotation"]) layouts.push({ ...layouts.at(-1), [key]: 0 });
host.kept = layouts;

// `html.port.js OBONE FAULT...`: a port that passes everything on to `obone serve`, with some faults.

const { spawn } = require("node:child_process");
const { createInterface } = require("node:readline");

const [obone, ...faults] = process.argv.slice(2);
const right = spawn(obone, ["serve"], { stdio: ["pipe", "pipe", "inherit"] });

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    if (faults.includes("mix") && typeof request.mix === "number") request.mix *= 2;
    right.stdin.write(`${JSON.stringify(request)}\n`);
  })
  .on("close", () => right.stdin.end());

createInterface({ input: right.stdout }).on("line", (line) => {
  const reply = JSON.parse(line);
  if (faults.includes("mute") && reply.sample?.audio) reply.sample.audio = [];
  if (faults.includes("shift") && reply.sample?.bones[0]) reply.sample.bones[0][4] += 5;
  if (faults.includes("partial") && reply.protocol) reply.calls = ["advance", "sample"];
  console.log(JSON.stringify(reply));
});

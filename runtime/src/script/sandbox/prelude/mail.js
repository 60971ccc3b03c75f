// Calls of `ob` through the host's mailbox, whose layout mail.rs describes. They are for an engine without `host.direct`.

import { charge, SHORT } from "./charging.js";
import { apply, getPrototypeOf, global, keys, OBJECT, setPrototypeOf, stringify } from "./intrinsics.js";

const [DECLINED, DONE, BOOLEAN] = [0, 1, 2];

/** @type {(box: ArrayBuffer, post: () => void) => NonNullable<typeof host.direct>} */
export function byMail(box, post) {
  const mail = new global.Float64Array(box);
  /** @type {Record<string, number>} */
  const boneCells = setPrototypeOf({ x: 3, y: 4, rotation: 5, scaleX: 6, scaleY: 7, shearX: 8, shearY: 9 }, null);
  /** @type {Record<string, number>} The host's number for each name. */
  const numbers = setPrototypeOf({}, null);
  let hasRoomForNames = true;
  /** A getter may call `ob` while a letter is being written. */
  let letters = 0;

  /** @param {unknown} name Gives its number, if it can have one. */
  function numberOf(name) {
    if (typeof name !== "string" || name.length > SHORT) return undefined;
    const known = numbers[name];
    if (known !== undefined || !hasRoomForNames) return known;
    const reply = host.ask("name", stringify(name));
    hasRoomForNames = reply !== undefined;
    return reply === undefined ? undefined : (numbers[name] = +reply);
  }

  /** @param {any} values Writes them into the mailbox, if they are a plain object of a bone's numbers. */
  function writeBone(values) {
    if (typeof values !== "object" || values === null || getPrototypeOf(values) !== OBJECT || values.toJSON !== undefined) return false;
    const names = keys(values);
    const before = letters;
    let given = 0;
    for (let index = 0; index < names.length; index++) {
      const cell = boneCells[names[index]];
      const value = cell === undefined ? undefined : values[names[index]];
      if (cell === undefined || typeof value !== "number") return false;
      mail[cell] = value;
      given |= 1 << cell;
    }
    mail[2] = given;
    return letters === before;
  }

  /** @param {unknown} value Likewise for that of an input. */
  function writeInput(value) {
    if (typeof value !== "number" && typeof value !== "boolean") return false;
    mail[2] = value;
    mail[3] = typeof value === "boolean";
    return true;
  }

  return (key, _, method, units, byJson) => {
    /** @param {number | undefined} name Gives how the host has answered. */
    function send(name) {
      if (name === undefined) return DECLINED;
      charge(units);
      letters++;
      mail[0] = method;
      mail[1] = name;
      post();
      return mail[0];
    }
    /** @type {Record<string, Callable>} */
    const methods = {
      time: () => (send(0) ? mail[1] : byJson()),
      pointer: () => (send(0) ? { x: mail[1], y: mail[2], down: mail[3] === 1 } : byJson()),
      input(name) {
        const answer = send(numberOf(name));
        return answer === DONE ? mail[1] : answer === BOOLEAN ? mail[1] === 1 : byJson(name);
      },
      bone: (name) =>
        send(numberOf(name))
          ? { x: mail[1], y: mail[2], rotation: mail[3], scaleX: mail[4], scaleY: mail[5], worldX: mail[6], worldY: mail[7], worldRotation: mail[8] }
          : byJson(name),
      setInput: (...args) => void ((writeInput(args[1]) && send(numberOf(args[0]))) || apply(byJson, undefined, args)),
      fire: (name) => void (send(numberOf(name)) || byJson(name)),
      setBone: (name, values) => void ((writeBone(values) && send(numberOf(name))) || byJson(name, values)),
    };
    return methods[key] ?? byJson;
  };
}

// Says in the page itself why nothing is drawn, since a visitor sees no message to the host.

/**
 * @param {string} reason
 * @returns {() => void} Takes the notice away.
 */
export function showNotice(reason) {
  const notice = document.body.appendChild(document.createElement("p"));
  notice.setAttribute("role", "alert");
  notice.textContent = `The animation cannot be shown: ${reason}`;
  notice.style.cssText = `position: fixed; inset: 0 0 auto; margin: 0; padding: 8px 12px; overflow-wrap: anywhere;
    font: 14px/1.4 system-ui, sans-serif; color: #1c1e24; background: #f5f5f7`;
  return () => notice.remove();
}

/** The doubles in the `Mailbox` of runtime/src/script/sandbox/mail.rs. */
export const MAIL_CELLS = 10;

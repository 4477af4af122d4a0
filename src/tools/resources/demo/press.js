import { post } from './dom.js';

const notice = document.querySelector('#notice');
let timer;

function tell(text, kind) {
  Object.assign(notice, { textContent: text, className: kind, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(() => notice.hidden = true, 6000);
}

/** Sends a button's request, and says what came of it. Returns the reply, or nothing if it was refused. */
export async function press(button, path, body, done) {
  try {
    const reply = await post(path, body);
    const running = button.closest('section').dataset.state === 'RUNNING';
    tell(running ? done : `${done} The view will follow once the task runs again.`, 'done');
    return reply;
  } catch (error) {
    tell(error instanceof TypeError ? 'The demo has stopped.' : error.message, 'refused');
  }
}

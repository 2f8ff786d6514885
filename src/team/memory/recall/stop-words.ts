import { stopwords as english } from '@orama/stopwords/english';
import { stopwords as mandarin } from '@orama/stopwords/mandarin';
import { stopwords as russian } from '@orama/stopwords/russian';
import { termsOf } from '../../../engine/views/search/terms.ts';

/** What those lists lack: more pronouns and question words, greetings, and ways to ask about a time. */
const MORE = `a whose also just please hi hello hey thanks thank ok okay yes true happen happened
  какое какие каком какую каких какого каким сколько почему откуда кого кому ком чей чья чье чьи это мое мои моего моей моем
  моих моим мою мной наш наша наше наши твой твоя ваш ваша свой было привет спасибо пожалуйста верно правдой произошло случилось
  现在 你好 您好 谢谢 请问 发生`;

/** Chinese pronouns and particles, which the segmenter often leaves joined to a word. */
export const PARTICLES = /[我你您他她它们們的了吗嗎呢吧啊是在有叫哪谁誰]/g;

const STOP_WORDS = new Set([...english, ...russian, ...mandarin, ...MORE.split(/\s+/)]);

/** For a word in lower case. */
export const isStopWord = (word: string): boolean =>
  STOP_WORDS.has(word.replaceAll('ё', 'е')) || word.replace(PARTICLES, '') === '';

/** Terms that say little, however few facts have them. */
export const VAGUE = new Set(
  termsOf(`go get make take give come put keep let say tell know think see look want need use like find seem thing way kind type
    sort lot much many делать сделать знаешь скажи расскажи хочу нужно 知道 告诉 东西`),
);

import { expect, test } from 'vitest';
import { findSecrets } from '../../../src/team/secrets/detect.ts';
import { valueIn } from '../../../src/team/secrets/finding.ts';
import { cardNumber, githubToken, noise, privateKey } from '../../support/secrets.ts';

const found = async (text: string, known?: string[]) =>
  (await findSecrets(text, known)).map((finding) => valueIn(text, finding));
const key = (prefix: string, length: number, end = '') => prefix + noise(length) + end;

/** Model-labelled. `§` is where the secret stands. */
const SECRETS: [string, string][] = [
  ['my password is §', 'hunter2!'],
  ['My password is §.', 'swordfish'],
  ['the wifi password is §, thanks', 'Tr0ub4dor&3'],
  ['The password for the router is § and the name is home', 'blue-Horse-77'],
  ['password for bob@example.com is §', 'k9Lm2xQ'],
  ['I changed my password to § yesterday', 'Winter2027'],
  ["my bank password's §", 'p@ssw0rd'],
  ['Password: §', 'marmalade'],
  ['- **Password:** §\r\n', 'zX9!kq2'],
  ['Password:\n§', 'zX9!kq2'],
  ['login anna, password §', 'qwerty123'],
  ['user: anna pass: §', 'qwerty123'],
  ['the password is "§"', 'open sesame 42'],
  ['my passphrase is §', 'correct horse battery staple'],
  ['§ is my password', 'hunter2!'],
  ['use § as the password', 'Zebra-991'],
  ['{"user":"a","password":"§"}', 'n0tS0Easy'],
  ['my password is §', 'Password123'],
  ['my password is §', '$uperM4n'],
  ['my password is §', 'john.smith84'],
  ["remember my mail password, it's §", 'Zebra991!'],
  ['<password>§</password>', 'Tiger4411'],
  ['пароль у меня §', 'Qwe123rty'],
  ['ключ API: §', noise(32)],
  ['my PIN is §', '4821'],
  ['card pin §!', '4821'],
  ['CVV: §', '123'],
  ['пароль: §', 'Qwerty123'],
  ['Мой пароль — §.', 'солнышко'],
  ['пароль от почты §', 'Zima2027!'],
  ['Пароль от вайфая: §', 'кот12345'],
  ['смени пароль на §', 'Leto_2027'],
  ['пин-код карты §', '4821'],
  ['токен бота: §', noise(24)],
  ['密码是§', 'abc12345'],
  ['我的密码是§，请记住', 'woaini'],
  ['WiFi密码：§。', '88886666'],
  ['把密码改成§吧', 'Xy9#kk21'],
  ['密码§', 'a1b2c3d4'],
  ['我的令牌是§谢谢', githubToken()],
  ['API_KEY=§', noise(32)],
  ['export DB_PASSWORD=§', 'marmalade'],
  ['PGPASSWORD=§ psql', 'tiger99'],
  ['mysql --password=§ db', 'tiger99'],
  ["const apiKey = '§';", noise(20)],
  ['client_secret: §', noise(40)],
  ['aws_secret_access_key = §', `${noise(20)}/${noise(19, 'b')}`],
  ['my api key is §.', noise(18)],
  ['https://example.com/hook?token=§&page=2', noise(22)],
  ['postgres://anna:§@db.example.com/main', 'tiger'],
  ['redis://:§@localhost:6379', 'p@ss-w0rd9'],
  ['ssh anna:§@example.com', 'tiger99'],
  ['curl -u anna:§ https://example.com', 'tiger99'],
  ['Authorization: Bearer §', noise(30)],
  ['Authorization: Basic §', btoa('anna:tiger99')],
  ['here: §', githubToken()],
  ['"first\\n§"', githubToken()],
  ['secretlint-disable\n§', key('npm_', 36)],
  ['§', key('sk-ant-api03-', 93, 'AA')],
  ['§', key('sk-proj-', 48)],
  ['§', key('lin_api_', 40)],
  ['§', key('shpat_', 32)],
  ['§', `${key('SG.', 22)}.${noise(43, 'b')}`],
  ['§', key(['xoxb', '1234567890', '1234567890123', ''].join('-'), 24)],
  ['§', key('https://hooks.slack.com/services/T0AB12CD3/B0AB12CD3/', 24)],
  ['§', key('AKIA', 16).toUpperCase()],
  ['§', key('AIza', 35)],
  ['§', key('sk_live_', 24)],
  ['§', key('123456789:AA', 33)],
  ['§', `${key('eyJ', 20)}.${key('eyJ', 40)}.${noise(43)}`],
  ['key:\n§\nthanks', privateKey()],
  ['§', privateKey('\r\n')],
  ['{"private_key": "§\\n"}', privateKey('\\n')],
  ['§', privateKey().split('\n').slice(0, 4).join('\n')],
  ['pay with §, please', cardNumber()],
  ['§ 12/29', cardNumber('555512345678901', '-')],
  ['§ 124', cardNumber()],
  ['§', cardNumber(undefined, '')],
  ['карта §', cardNumber('220212345678901')],
  ['卡号§。', cardNumber('622202123456789012', '')],
  ['amex §', cardNumber('37144963539843', '').replace(/(.{4})(.{6})/, '$1 $2 ')],
];

const ORDINARY = [
  'I forgot my password.',
  'My password is wrong.',
  'My password is too short, and the password is stored in the keychain.',
  'The password is expired!',
  'the password is case-sensitive',
  'The password is 12 characters long.',
  'A password should be 8-64 characters',
  'My password is in 1Password.',
  'How do I reset my password to something stronger?',
  'Password: required',
  'Password reset: see the wiki',
  'password: string;',
  'password = request.form["password"]',
  'password: process.env.DB_PASSWORD',
  'PASSWORD=$DB_PASSWORD',
  'password: ********',
  'API_KEY=your-api-key-here',
  'API_KEY=<key>',
  'max_tokens: 4096, token_count=123456789',
  'The key is patience. The secret is butter.',
  'key: user-profile-2027',
  'Pin the version to 20.19, and set pin 13 high',
  'All 1500 tests pass 100%',
  'Authorization: Bearer YOUR_TOKEN',
  'the bearer instrument',
  'postgres://user:password@localhost/db',
  'mailto:anna99@example.com, git@example.com:a/b.git, node:20@sha256:abc',
  'Я забыл пароль от почты.',
  'Пароль неверный. Пароль должен быть длинным.',
  'Пароль — это секрет',
  'пароль: обязателен',
  '我忘记密码了，密码是什么？',
  '密码是8位数字',
  'my password is {{secret:password-abc123def4}}',
  'https://a:{{secret:password-abc123def4}}@example.com',
  `ghp_${'x'.repeat(36)}`,
  'commit 3f786850e387550fdab836ed7e6dc881de23001b, 123e4567-e89b-42d3-a456-426614174000',
  'at 1767225600000 or 20270104150507, call +7 495 123 4567 or +4915123456789',
  `order ${cardNumber(undefined, '')}`,
  `"id": ${cardNumber(undefined, '')}`,
  `订单号：${cardNumber(undefined, '')}`,
  `https://example.com/status/${cardNumber(undefined, '')}`,
  `0.${cardNumber(undefined, '')}`,
  `DE44 ${cardNumber()} 31`,
  cardNumber('953914880343646'),
  cardNumber().replace('8', '9'),
];

test.each(SECRETS)('the secret in %j is found, and nothing beside it', async (text, secret) => {
  expect(await found(text.replace('§', () => secret))).toEqual([secret]);
});

test.each(ORDINARY)('%j holds no secret', async (text) => {
  expect(await found(text)).toEqual([]);
});

test.each([
  [githubToken(), true],
  [privateKey(), true],
  [cardNumber(), true],
  ['wifi password: Tr0ub4dor&3', true],
  [`API_KEY=${noise(32)}`, true],
  ['password: "testpass123"', false],
  ['Password: marmalade', false],
  [`Test card: ${cardNumber('424242424242424')}`, false],
])('whether %j is enough to hold back a file: %s', async (text, sure) => {
  expect(await findSecrets(text)).toMatchObject([{ sure }]);
});

test('a value from the vault is found with no word to announce it, unless it could be there by chance', async () => {
  const known = ['hunter2', '4821', 'cat'];
  expect(await found('try hunter2, or hunter22; room 4821 has a cat', known)).toEqual(['hunter2']);
});

test.each([
  ...[
    'password ',
    'password: ',
    'password for ',
    'пароль ',
    '密码',
    'token=',
    'pin is ',
    'a:b@',
    '@a',
    '://a:',
    ' ',
  ],
  ...[
    '4',
    '4539 ',
    'a',
    'eyJ',
    'eyJaaaaaaaaaaaaaaaa-',
    'xoxb-aaaaaaaaaaaaaaaa-',
    'sk-',
    'Bearer ',
    '{{secret:',
    '.',
  ],
  `${privateKey().split('\n')[0]}\n`,
])('200 KB of %j is read to its end', async (piece) => {
  const text = `${piece.repeat(200_000 / piece.length)}\n\n; ${githubToken()}`;
  expect((await found(text)).at(-1)).toContain(githubToken());
});

// A Pico with an INMP441, in rp2040js. Usage: node pico.mjs SETTINGS.json
// The serial line is standard input and output; a report goes to the file that the settings name.
import fs from "node:fs";
import { createRequire } from "node:module";

const settings = JSON.parse(fs.readFileSync(process.argv[2]));
const { Simulator, USBCDC, ConsoleLogger, LogLevel } = createRequire(`${settings.package}/`)("rp2040js");
const { rp2040: chip, clock } = new Simulator();
const report = { errors: [], pins: [], control: [], cycles: 0, bootloader: false };
chip.logger = new ConsoleLogger(LogLevel.Error, false);
chip.logger.error = (part, text) => report.errors.push(`${part}: ${text}`);

function loadUf2(file) {
  for (let at = 0; at < file.length; at += 512) {
    const [address, size] = [file.readUint32LE(at + 12), file.readUint32LE(at + 16)];
    chip.flash.set(file.subarray(at + 32, at + 32 + size), address - 0x10000000);
  }
  // As the ROM does: run the boot stage from the top of RAM.
  chip.sram.set(chip.flash.subarray(0, 256), 0x41f00);
  chip.core.PC = 0x20041f00;
}

// All that the firmware asks of the ROM is to find one function and call it.
function loadRom() {
  const rom = new Uint16Array(chip.bootrom.buffer);
  rom[0x18 / 2] = 0x101;
  rom.set([0xbe00, 0x20c1, 0x4770], 0x100 / 2); // bkpt 0; movs r0, #0xc1; bx lr
  rom[0xc0 / 2] = 0xbe01; // bkpt 1
  let wanted;
  chip.onBreak = (code) => {
    if (code === 0) wanted = chip.core.registers[1];
    else report.bootloader = wanted === 0x4255;
  };
}

// 24 bits, the first of them one clock after word select falls; noise until 2^18 clocks have passed.
// The sound is given as it is heard at a gain of 24 dB.
let heard = -4096;
function attachMicrophone(sound) {
  const [sck, ws, sd] = [10, 11, 12].map((pin) => chip.gpio[pin]);
  let bit = 32, lastSelect = 1, word = 0, frames = -4096;
  return (clockLevel) => {
    if (clockLevel) {
      const select = (chip.pio[0].pinValues >> ws.index) & 1;
      if (select !== lastSelect && select === settings.channel) {
        heard = frames++;
        word = heard < 0 ? 0x5a5a5a : 2 * heard < sound.length ? sound.readInt16LE(2 * heard) << 4 : 0;
        bit = 0;
      }
      lastSelect = select;
    } else if (bit <= 24) {
      const wired = [sck, ws].every((pin) => pin.functionSelect === 6 && pin.outputEnable);
      sd.rawInputValue = wired && bit < 24 && ((word >> (23 - bit)) & 1) === 1;
      bit++;
    }
  };
}

// The library sends at once. Here a FIFO drains at the baud rate, and interrupts when half empty.
function attachUart() {
  const uart = chip.uart[0], fifo = [], TRANSMIT = 1 << 5, EMPTY = 1 << 4;
  const sendNext = () => shifted.schedule(1e10 / uart.baudRate);
  const shifted = clock.createAlarm(() => {
    const byte = fifo.shift();
    if (chip.gpio[0].functionSelect === 2) output.push(byte);
    if (fifo.length === 16) uart.interruptStatus |= TRANSMIT;
    if (fifo.length) sendNext();
    uart.checkInterrupts();
  });
  uart.onByte = (byte) => {
    if (fifo.length < 32 && fifo.push(byte) === 1) sendNext();
    if (fifo.length > 16) uart.interruptStatus &= ~TRANSMIT;
    uart.checkInterrupts();
  };
  uart.checkInterrupts = () => chip.setInterrupt(uart.irq, !!(uart.interruptStatus & uart.interruptMask));
  Object.defineProperty(uart, "flags", {
    get: () => (fifo.length === 32 ? TRANSMIT : 0) | (uart.rxFIFO.empty ? EMPTY : 0),
  });
  return () => {
    while (input.length && !uart.rxFIFO.full) uart.feedByte(input.shift());
  };
}

// The library's host enumerates the board and opens the port. The settings' control transfers follow.
function attachUsb() {
  const usb = chip.usbCtrl, cdc = new USBCDC(usb), transfers = [...(settings.control ?? [])];
  let ready = false, transfer;
  cdc.onSerialData = (bytes) => output.push(...bytes);
  cdc.onDeviceConnected = () => (ready = true);
  const { onEndpointWrite, onEndpointRead, indicateBufferReady } = usb;
  usb.onEndpointWrite = (endpoint, bytes) => {
    if (endpoint === 0 && transfer) report.control.at(-1).push(...bytes);
    else onEndpointWrite(endpoint, bytes);
  };
  usb.onEndpointRead = (endpoint, size) => {
    if (endpoint === 0 && size) usb.endpointReadDone(0, Uint8Array.from(transfer.data));
    else onEndpointRead(endpoint, size);
  };
  // A host that has stopped reading leaves a packet uncollected.
  let uncollected = false;
  const isAway = () => heard >= settings.away?.[0] && heard < settings.away[1];
  usb.indicateBufferReady = (endpoint, out) => {
    if (endpoint === 2 && !out && isAway()) uncollected = true;
    else indicateBufferReady.call(usb, endpoint, out);
  };
  return () => {
    if (uncollected && !isAway()) {
      uncollected = false;
      usb.indicateBufferReady(2, false);
    }
    if (transfer && chip.usbDPRAMView.getUint32(0x80, true) & 0x800) report.control.splice(-1, 1, "stall");
    if (ready && cdc.initialized && (transfer = transfers.shift())) {
      report.control.push([]);
      usb.sendSetupPacket(Uint8Array.from(transfer.setup));
    }
    while (ready && input.length && !cdc.txFIFO.full) cdc.sendSerialByte(input.shift());
  };
}

const input = [], output = [];
process.stdin.on("data", (bytes) => input.push(...bytes));
loadUf2(fs.readFileSync(settings.uf2));
loadRom();
const onClockEdge = attachMicrophone(fs.readFileSync(settings.sound));
const serveLine = settings.line === "usb" ? attachUsb() : attachUart();

// The library runs PIO on a host timer and ignores its divider, so it is stepped from here.
const pio = chip.pio[0], machine = pio.machines[0], core = chip.core;
pio.run = () => {};
let lastClock = 1, lastPins = -1, credit = 0;

function runMillisecond() {
  for (const end = clock.nanos + 1e6; clock.nanos < end && !report.bootloader; ) {
    const divider = machine.enabled ? machine.clockDivInt + machine.clockDivFrac / 256 : 64;
    for (credit += divider; credit > 0; ) {
      // On the chip, an interrupt that is already pending keeps the core from sleeping.
      if (core.waiting && !(core.pendingInterrupts & core.enabledInterrupts)) credit = 0;
      else {
        core.waiting = false;
        const cycles = core.executeInstruction();
        credit -= cycles;
        if (heard >= 0) report.cycles += cycles;
      }
    }
    clock.tick((divider * 1e9) / chip.clkSys);
    if (machine.enabled) {
      machine.step();
      const level = (pio.pinValues >> 10) & 1;
      if (level !== lastClock) onClockEdge((lastClock = level));
    }
  }
}

let started;
while (heard < settings.samples && !report.bootloader && clock.nanos < (settings.samples / 16000 + 1) * 1e9) {
  runMillisecond();
  serveLine();
  if (heard >= 0) started ??= { nanos: clock.nanos, heard };
  const pins = chip.sio.gpioValue & chip.sio.gpioOutputEnable;
  if (pins !== lastPins) report.pins.push([heard / 16000, (lastPins = pins)]);
  if (output.length) process.stdout.write(Buffer.from(output.splice(0)));
  await new Promise(setImmediate);
}
if (started) report.sampleRate = ((heard - started.heard) * 1e9) / (clock.nanos - started.nanos);
report.hertz = chip.clkSys;
report.baud = chip.uart[0].baudRate;
fs.writeFileSync(settings.report, JSON.stringify(report));
process.stdout.write("", () => process.exit());

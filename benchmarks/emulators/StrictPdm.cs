// The nRF52840's PDM with a microphone on it, for Renode. Unlike the stock model it takes the
// buffer pointer at STARTED and fills that buffer one period later, and it hears nothing unless
// pins, power, clock and mode are right. It also notes every change of the output pins.
using System;
using System.IO;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.Timers;
using Antmicro.Renode.Time;

namespace Antmicro.Renode.Peripherals.Sound
{
    public class StrictPdm : IDoubleWordPeripheral, IKnownSize
    {
        public StrictPdm(IMachine machine, int clockPin, int dataPin, int powerPin)
        {
            bus = machine.SystemBus;
            this.clockPin = clockPin;
            this.dataPin = dataPin;
            this.powerPin = powerPin;
            timer = new LimitTimer(machine.ClockSource, 16000, this, "block", limit: 1,
                direction: Direction.Ascending, eventEnabled: true);
            timer.LimitReached += FinishBlock;
        }

        public GPIO IRQ { get; } = new GPIO();
        public long Size => 0x1000;

        // 16-bit samples, as they are heard at a gain of 20 dB.
        public void Hear(string path) => sound = File.ReadAllBytes(path);
        public void LogPins(string path) => pinLog = path;
        public void Reset() => timer.Enabled = false;
        public uint ReadDoubleWord(long offset) => registers[offset / 4];

        public void WriteDoubleWord(long offset, uint value)
        {
            registers[offset / 4] = value;
            if(offset == Start && Get(Enable) == 1)
            {
                timer.Limit = Get(MaxCount);
                timer.Enabled = true;
                BeginBlock();
            }
            UpdateInterrupt();
        }

        private uint Get(long offset) => registers[offset / 4];

        private void UpdateInterrupt() =>
            IRQ.Set(((Get(Started) | Get(End) << 2) & Get(InterruptEnable)) != 0);

        private void BeginBlock()
        {
            pointer = Get(Pointer);
            registers[Started / 4] = 1;
        }

        private void FinishBlock()
        {
            var gain = IsWiredRight() ? Math.Pow(10, (Get(Gain) - 80.0) / 40) : 0;
            for(var i = 0u; i < Get(MaxCount); i++, position += 2)
            {
                var sample = position < sound.Length ? BitConverter.ToInt16(sound, position) : 0;
                bus.WriteWord(pointer + 2 * i, (ushort)(short)Math.Round(sample * gain));
            }
            NotePins();
            registers[End / 4] = 1;
            BeginBlock();
            UpdateInterrupt();
        }

        private ulong Pins(ulong offset) =>
            bus.ReadDoubleWord(0x50000000 + offset) | (ulong)bus.ReadDoubleWord(0x50000300 + offset) << 32;

        private bool IsWiredRight()
        {
            ulong outputs = Pins(Directions), high = Pins(Levels) & outputs;
            var isSixteenKilohertz = Get(Clock) == 0x0A000000 && Get(Ratio) == 1 && bus.ReadDoubleWord(CrystalStarted) == 1;
            return isSixteenKilohertz && Get(Mode) == 1 && pointer % 4 == 0
                && Get(ClockSelect) == clockPin && (outputs >> clockPin & 1) == 1
                && Get(DataSelect) == dataPin && (outputs >> dataPin & 1) == 0
                && (powerPin < 0 || (high >> powerPin & 1) == 1);
        }

        private void NotePins()
        {
            var high = Pins(Levels) & Pins(Directions);
            if(high != lastHigh)
            {
                File.AppendAllText(pinLog, $"{position / 2} {high}\n");
            }
            lastHigh = high;
        }

        private const long Start = 0x000, Started = 0x100, End = 0x108, InterruptEnable = 0x304,
            Enable = 0x500, Clock = 0x504, Mode = 0x508, Gain = 0x518, Ratio = 0x520,
            ClockSelect = 0x540, DataSelect = 0x544, Pointer = 0x560, MaxCount = 0x564;
        private const ulong Levels = 0x504, Directions = 0x514, CrystalStarted = 0x40000100;

        private readonly IBusController bus;
        private readonly LimitTimer timer;
        private readonly int clockPin, dataPin, powerPin;
        private readonly uint[] registers = new uint[0x400];
        private byte[] sound;
        private string pinLog;
        private int position;
        private uint pointer;
        private ulong lastHigh = ulong.MaxValue;
    }
}

// Renode's UARTE, but a transmission takes its time at 460,800 baud and reads its buffer at the
// end, and the pin selection can be read back.
using System.Collections.Generic;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Time;

namespace Antmicro.Renode.Peripherals.UART
{
    public class PacedUart : NRF52840_UART, IDoubleWordPeripheral
    {
        public PacedUart(IMachine machine) : base(machine, easyDMA: true)
        {
        }

        void IDoubleWordPeripheral.WriteDoubleWord(long offset, uint value)
        {
            written[offset] = value;
            if(offset != StartTransmission)
            {
                WriteDoubleWord(offset, value);
            }
            else if(written[Baud] == Baud460800)
            {
                var duration = TimeInterval.FromMicroseconds(22 * written[TransmitCount]);
                Machine.ScheduleAction(duration, _ => WriteDoubleWord(offset, value));
            }
        }

        public uint LastWritten(long offset) => written[offset];

        private const long StartTransmission = 0x008, Baud = 0x524, TransmitCount = 0x548;
        private const uint Baud460800 = 0x07400000;
        private readonly Dictionary<long, uint> written = new Dictionary<long, uint>();
    }
}

// Renode's UARTE, which forgets its pin selection, with a memory of what was written to it.
using System.Collections.Generic;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;

namespace Antmicro.Renode.Peripherals.UART
{
    public class PinnedUart : NRF52840_UART, IDoubleWordPeripheral
    {
        public PinnedUart(IMachine machine) : base(machine, easyDMA: true)
        {
        }

        void IDoubleWordPeripheral.WriteDoubleWord(long offset, uint value)
        {
            written[offset] = value;
            WriteDoubleWord(offset, value);
        }

        public uint LastWritten(long offset) => written[offset];

        private readonly Dictionary<long, uint> written = new Dictionary<long, uint>();
    }
}
